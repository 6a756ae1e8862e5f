// Picture files: one drawing routine on three of Cairo's surfaces.
#include <cairo/cairo-pdf.h>
#include <cairo/cairo-svg.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "io/page.h"

static const double PIXELS_PER_POINT = 300.0 / POINTS_PER_INCH;

bool picture_format(const char *path, PictureFormat *format, Error *error) {
  static const char *const ENDINGS[] = {
      [PICTURE_SVG] = ".svg", [PICTURE_PNG] = ".png", [PICTURE_PDF] = ".pdf"};
  const char *ending = strrchr(path, '.');
  for (*format = 0; ending && *format < COUNT_OF(ENDINGS); ++*format)
    if (strcasecmp(ending, ENDINGS[*format]) == 0) return true;
  return error_set(error, "a picture's file must end in .svg, .png or .pdf, but it is \"%s\"",
                   path);
}

static cairo_status_t append_bytes(void *out, const unsigned char *bytes, unsigned length) {
  text_append_bytes(out, (const char *)bytes, length);
  return CAIRO_STATUS_SUCCESS;
}

// Cairo gives an inert object in place of one that it could not make, so only the end needs a
// check.
static cairo_surface_t *create_surface(PictureFormat format, Box page, Text *out) {
  if (format == PICTURE_SVG)
    return cairo_svg_surface_create_for_stream(append_bytes, out, page.width, page.height);
  if (format == PICTURE_PDF)
    return cairo_pdf_surface_create_for_stream(append_bytes, out, page.width, page.height);
  return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(page.width * PIXELS_PER_POINT),
                                    (int)(page.height * PIXELS_PER_POINT));
}

// NOLINTBEGIN(bugprone-reserved-identifier): LeakSanitizer's switches, which are NULL without it
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));
// NOLINTEND(bugprone-reserved-identifier)

static void choose_font(cairo_t *cairo) {
  cairo_select_font_face(cairo, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  // Without hinting, text has the same measures in every format.
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(cairo, options);
  cairo_font_options_destroy(options);
  cairo_get_scaled_font(cairo); // loads it
}

// Fontconfig keeps its patterns for good, behind offsets that a leak checker cannot follow.
static void load_font(cairo_t *cairo) {
  if (__lsan_disable) __lsan_disable();
  choose_font(cairo);
  if (__lsan_enable) __lsan_enable();
}

bool figure_to_picture(const Figure *figure, PictureFormat format, const Control *control,
                       Text *out, Error *error) {
  cairo_surface_t *surface = create_surface(format, page_box(figure), out);
  cairo_t *cairo = cairo_create(surface);
  if (format == PICTURE_PNG) cairo_scale(cairo, PIXELS_PER_POINT, PIXELS_PER_POINT);
  load_font(cairo);
  bool ok = page_draw(cairo, figure, control, error);
  cairo_status_t status = cairo_status(cairo);
  cairo_destroy(cairo);
  if (ok && status == CAIRO_STATUS_SUCCESS && format == PICTURE_PNG)
    status = cairo_surface_write_to_png_stream(surface, append_bytes, out);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS) status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  if (ok && status != CAIRO_STATUS_SUCCESS)
    return error_set(error, "cannot draw the picture: %s", cairo_status_to_string(status));
  return ok && text_finish(out, error);
}
