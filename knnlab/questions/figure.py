"""A question's figure: marks on a grid, in black and white."""

import io
from dataclasses import dataclass, field

from PIL import Image, ImageDraw, ImageFont

Point = tuple[int, int]

SIDE, MARGIN, RADIUS = 840, 100, 17  # in pixels, before the picture is halved to smooth it
DOTS_PER_INCH = 160


@dataclass(frozen=True)
class Figure:
    """A grid with a line for each of `xs` and `ys`, evenly spaced. Every point is on the grid."""

    xs: list[int]
    ys: list[int]
    circles: list[Point]  # drawn white
    triangles: list[Point] = field(default_factory=list)  # drawn black
    crosses: list[Point] = field(default_factory=list)
    lines: list[list[Point]] = field(default_factory=list)
    axes: tuple[str, str] = ("x1", "x2")

    def pixel(self, x: int, y: int) -> tuple[float, float]:
        across = self.xs.index(x) / (len(self.xs) - 1)
        up = self.ys.index(y) / (len(self.ys) - 1)
        return MARGIN + across * (SIDE - 2 * MARGIN), SIDE - MARGIN - up * (SIDE - 2 * MARGIN)

    def png(self) -> bytes:
        picture = Image.new("L", (SIDE, SIDE), "white")
        pen, font = ImageDraw.Draw(picture), ImageFont.load_default(34)
        left, right, bottom, top = self.xs[0], self.xs[-1], self.ys[0], self.ys[-1]
        for x in self.xs:
            pen.line([self.pixel(x, bottom), self.pixel(x, top)], "darkgrey", 2)
            pen.text((self.pixel(x, top)[0], SIDE - MARGIN + 44), str(x), "black", font, "mm")
        for y in self.ys:
            pen.line([self.pixel(left, y), self.pixel(right, y)], "darkgrey", 2)
            pen.text((MARGIN - 26, self.pixel(left, y)[1]), str(y), "black", font, "rm")
        pen.text((SIDE - MARGIN + 30, SIDE - MARGIN), self.axes[0], "black", font, "lm")
        pen.text((MARGIN, MARGIN - 48), self.axes[1], "black", font, "mm")

        for line in self.lines:
            pen.line([self.pixel(*point) for point in line], "black", 6)
        for a, b in [self.pixel(*point) for point in self.circles]:
            pen.ellipse([a - RADIUS, b - RADIUS, a + RADIUS, b + RADIUS], "white", "black", 5)
        for centre in [self.pixel(*point) for point in self.triangles]:
            pen.regular_polygon((*centre, RADIUS + 6), 3, fill="black")
        for a, b in [self.pixel(*point) for point in self.crosses]:
            for rise in -RADIUS, RADIUS:
                pen.line([a - RADIUS, b - rise, a + RADIUS, b + rise], "black", 8)
        file = io.BytesIO()
        picture.reduce(2).save(file, "PNG", dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
        return file.getvalue()
