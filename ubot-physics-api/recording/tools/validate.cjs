// Gives .glb files to Khronos' validator, and exits with 1 if it has an error or a warning.
//
//     npm install --prefix DIR gltf-validator
//     NODE_PATH=DIR/node_modules node validate.cjs FILE...

const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

const WARNING = 1;

async function main(files) {
  let bad = 0;
  for (const file of files) {
    // With no limit on issues, many harmless ones cannot hide a later error.
    const report = await validateBytes(readFileSync(file), { format: "glb", maxIssues: 0 });
    const issues = report.issues.messages.filter((issue) => issue.severity <= WARNING);
    for (const { code, pointer, message } of issues.slice(0, 10)) {
      console.log(`${file}: ${code} ${pointer ?? ""}: ${message}`);
    }
    bad += issues.length > 0;
  }
  console.log(`${files.length - bad} of ${files.length} recordings are valid`);
  process.exitCode = bad > 0 || files.length == 0 ? 1 : 0;
}

main(process.argv.slice(2));
