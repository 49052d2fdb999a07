"""Draws panels of horizontal bars as SVG. Each panel has its own scale, from zero."""

from html import escape

COLUMNS = 3
WIDTH, HEIGHT = 300, 128
LABEL, BAR, PITCH = 92, 132, 22
ACCENT, GREY = "#1f63b5", "#a9b1ba"


def panel(index, title, bars):
    """Each bar is (name, value, caption). The first is highlighted."""
    x, y = 16 + index % COLUMNS * WIDTH, 60 + index // COLUMNS * HEIGHT
    longest = max(value for _, value, _ in bars)
    yield f'<text x="{x}" y="{y}" font-weight="bold">{escape(title)}</text>'
    for row, (name, value, caption) in enumerate(bars):
        top, length = y + 10 + row * PITCH, BAR * value / longest
        colour = GREY if row else ACCENT
        yield (
            f'<text x="{x}" y="{top + 13}">{escape(name)}</text>'
            f'<rect x="{x + LABEL}" y="{top}" width="{length:.1f}" height="17" fill="{colour}"/>'
            f'<text x="{x + LABEL + length + 6:.1f}" y="{top + 13}">{escape(caption)}</text>'
        )


def svg(title, panels):
    width, height = 16 + COLUMNS * WIDTH, 48 + -(-len(panels) // COLUMNS) * HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="16" y="26" font-size="15">{escape(title)}</text>',
        *(line for index, each in enumerate(panels) for line in panel(index, *each)),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
