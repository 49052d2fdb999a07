// Renders one moment of a recording with three.js in Chromium, as a PNG.
//
//     npm install --prefix DIR three playwright-core
//     NODE_PATH=DIR/node_modules node render.cjs FILE.glb OUT.png SECONDS EYE TARGET
//
// EYE and TARGET are x,y,z in glTF's axes. CHROMIUM names the browser, if it is not `chromium`.

const { execFileSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

const [WIDTH, HEIGHT] = [1280, 720];
const THREE_FOLDER = path.join(path.dirname(require.resolve("three")), "..");
const PAGE = `<body style="margin: 0">
<script type="importmap">{"imports": {"three": "/build/three.module.js"}}</script>`;

// Runs in the browser.
async function draw({ seconds, eye, target }) {
  const THREE = await import("three");
  const { GLTFLoader } = await import("/examples/jsm/loaders/GLTFLoader.js");
  const { scene, animations } = await new GLTFLoader().loadAsync("/run.glb");
  const mixer = new THREE.AnimationMixer(scene);
  for (const clip of animations) mixer.clipAction(clip).setLoop(THREE.LoopOnce).play();
  mixer.setTime(seconds);
  scene.traverse((node) => {
    node.castShadow = node.receiveShadow = true;
    if (node.material) node.material.shadowSide = THREE.BackSide;
  });

  const camera = new THREE.PerspectiveCamera(30, innerWidth / innerHeight, 0.5, 500);
  camera.position.set(...eye);
  camera.lookAt(...target);
  const sun = new THREE.DirectionalLight(0xfff6ea, 2);
  sun.position.set(4, 10, 7);
  sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -7, right: 7, bottom: -7, top: 7, far: 30 });
  sun.shadow.mapSize.set(4096, 4096);
  const sky = new THREE.HemisphereLight(0xf2f6ff, 0x77716a, 1.7);

  const renderer = new THREE.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
  renderer.setSize(innerWidth, innerHeight);
  renderer.setClearColor(0xffffff);
  renderer.shadowMap.enabled = true;
  document.body.append(renderer.domElement);
  renderer.render(new THREE.Scene().add(scene, sun, sky), camera);
}

async function main([file, output, seconds, eye, target]) {
  const files = { "/": ["text/html", PAGE], "/run.glb": ["model/gltf-binary", readFileSync(file)] };
  const server = createServer(({ url }, response) => {
    const script = () => readFileSync(path.join(THREE_FOLDER, path.normalize(url)));
    const [type, body] = files[url] ?? ["text/javascript", url.endsWith(".js") ? script() : ""];
    response.writeHead(200, { "content-type": type }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
  try {
    const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } });
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const point = (text) => text.split(",").map(Number);
    await page.evaluate(draw, { seconds: Number(seconds), eye: point(eye), target: point(target) });
    await page.screenshot({ path: output, timeout: 120_000 });
  } finally {
    await browser.close();
    server.close();
  }
}

main(process.argv.slice(2));
