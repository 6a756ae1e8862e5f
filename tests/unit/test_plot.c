// Scales, charts, and figures drawn as text and as pictures.
#include <cairo/cairo.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "io/chart.h"
#include "io/scale.h"

static const Control CONTROL = {0};

typedef struct Fixture {
  Arena arena;
  Error error;
  Chart chart;
  Text out;
} Fixture;

static int set_up(void **state) {
  Fixture *fixture = *state = calloc(1, sizeof *fixture);
  if (fixture) fixture->chart = (Chart){.arena = &fixture->arena, .error = &fixture->error};
  return !fixture;
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  arena_free(&fixture->arena);
  text_free(&fixture->out);
  free(fixture);
  return 0;
}

static void assert_ticks(Axis axis, const char *expected) {
  Scale scale = scale_fit(&(Figure){0}, &axis);
  Ticks ticks;
  scale_ticks(&scale, 5, &ticks);
  Text labels = {0};
  for (size_t i = 0; i < ticks.count; i++)
    text_printf(&labels, "%s%s", i ? " " : "", ticks.items[i].label);
  assert_string_equal(text_string(&labels), expected);
  text_free(&labels);
}

static void ticks_are_round_numbers(void **state) {
  (void)state;
  assert_ticks((Axis){.lower = 0, .upper = 1}, "0.0 0.2 0.4 0.6 0.8 1.0");
  assert_ticks((Axis){.lower = -0.13, .upper = 0.11}, "−0.10 −0.05 0.00 0.05 0.10");
  assert_ticks((Axis){.lower = 0.5, .upper = 3.5, .whole = true}, "1 2 3");
  assert_ticks((Axis){.lower = 0, .upper = 2.2e-7}, "0 5×10⁻⁸ 10⁻⁷ 1.5×10⁻⁷ 2×10⁻⁷");
  assert_ticks((Axis){.lower = 1e9, .upper = 1e9 + 2, .whole = true},
               "1000000000 1000000001 1000000002");
  assert_ticks((Axis){.lower = 10, .upper = 1e4, .log = true}, "10 100 1000 10000");
  assert_ticks((Axis){.lower = 0.1, .upper = 5, .log = true}, "0.1 0.2 0.5 1 2 5");
  assert_ticks((Axis){.lower = 1e-8, .upper = 1e4, .log = true}, "10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻² 10⁰ 10² 10⁴");
}

static double total_size(const Layer *layer, bool as_area) {
  double total = 0;
  for (size_t i = 0; i < layer->count; i++) {
    double width = layer->x_end[i] - layer->x[i];
    double height = layer->y_end[i] - layer->y[i];
    total += as_area ? width * height : width + height;
  }
  return total;
}

// An L of three cells, one of them accepted at two values of c.
static void draw_corner(Fixture *fixture, size_t side_count) {
  static const double A[] = {1, 2, 1, 1}, B[] = {1, 1, 2, 1}, C[] = {1, 1, 1, 2};
  static const RegionSide SIDES[] = {{"a", 0, 2, 2, .indices = A, .cut_above = true},
                                     {"b", 0, 20, 2, .indices = B},
                                     {"c", 0, 2, 2, .indices = C}};
  assert_true(chart_region(&fixture->chart, SIDES, side_count, COUNT_OF(A), 0.1));
}

static void a_region_is_projected_on_each_pair(void **state) {
  Fixture *fixture = *state;
  draw_corner(fixture, 3);
  const Figure *figure = &fixture->chart.figure;
  assert_int_equal(figure->panel_count, 3);
  assert_true(figure->panels->x->lower < 0 && figure->panels->x->upper == 2);
  assert_string_equal(figure->panels[2].x->label, "b");
  assert_string_equal(figure->panels[2].y->label, "c");
  assert_string_equal(figure->panels->layers[0].label, "90% confidence region");
  assert_true(total_size(&figure->panels->layers[0], true) == 30);
  assert_true(total_size(&figure->panels->layers[1], false) == 44);
}

static cairo_status_t take_bytes(void *rest, unsigned char *bytes, unsigned length) {
  memcpy(bytes, *(char **)rest, length);
  *(char **)rest += length;
  return CAIRO_STATUS_SUCCESS;
}

static bool is_blue_at(cairo_surface_t *image, double x, double y) {
  int row = (int)(y * cairo_image_surface_get_height(image));
  int column = (int)(x * cairo_image_surface_get_width(image));
  uint32_t pixel = 0;
  memcpy(&pixel,
         cairo_image_surface_get_data(image) +
             (ptrdiff_t)row * cairo_image_surface_get_stride(image) + sizeof pixel * column,
         sizeof pixel);
  return (pixel & 0xFF) > (pixel >> 16 & 0xFF);
}

static void a_png_shows_the_accepted_cells(void **state) {
  Fixture *fixture = *state;
  draw_corner(fixture, 2);
  assert_true(figure_to_picture(&fixture->chart.figure, PICTURE_PNG, &CONTROL, &fixture->out,
                                &fixture->error));
  char *rest = fixture->out.bytes;
  cairo_surface_t *image = cairo_image_surface_create_from_png_stream(take_bytes, &rest);
  assert_int_equal(cairo_image_surface_get_width(image), 5 * 300);
  assert_true(is_blue_at(image, 0.3, 0.3) && is_blue_at(image, 0.3, 0.7));
  assert_true(is_blue_at(image, 0.8, 0.7) && !is_blue_at(image, 0.8, 0.3));
  cairo_surface_destroy(image);
}

static void text_stays_text(void **state) {
  Fixture *fixture = *state;
  draw_corner(fixture, 2);
  Figure *figure = &fixture->chart.figure;
  figure->title = "<b>&%s\x1b[31m\xc2\x9b";
  assert_true(figure_to_text(figure, &CONTROL, &fixture->out, &fixture->error));
  assert_memory_equal(fixture->out.bytes, "<b>&%s [31m\nb\n", 14);
  for (PictureFormat format = PICTURE_SVG; format <= PICTURE_PDF; format += PICTURE_PDF) {
    fixture->out.length = 0;
    assert_true(figure_to_picture(figure, format, &CONTROL, &fixture->out, &fixture->error));
    assert_memory_equal(fixture->out.bytes, format == PICTURE_SVG ? "<?xml" : "%PDF-", 5);
    if (format == PICTURE_SVG) assert_null(strstr(fixture->out.bytes, "<b>"));
  }
}

static void whole_numbers_get_a_bin_each(void **state) {
  Fixture *fixture = *state;
  Bins bins;
  assert_true(chart_bins(&fixture->chart, (double[]){1, 2, 2, 3, 3, 3}, 6, 0, &bins));
  assert_int_equal(bins.count, 3);
  assert_memory_equal(bins.edges, ((double[]){0.5, 1.5, 2.5, 3.5}), 4 * sizeof(double));
  assert_memory_equal(bins.counts, ((double[]){1, 2, 3}), 3 * sizeof(double));
  const double ends[] = {0, 1};
  assert_true(chart_histogram(&fixture->chart, &bins, &(Curve){"x", ends, ends, 2, false}));
  assert_float_equal(total_size(fixture->chart.figure.panels->layers, true), 1, 1e-6);
}

static void a_summary_chooses_its_own_roles(void **state) {
  Fixture *fixture = *state;
  const Column columns[] = {
      {"n", .numbers = (double[]){9, 9, 9, 5, 5, 5}},
      {"m", .numbers = (double[]){3, 1, 2, 3, 1, 2}},
      {"loss", .numbers = (double[]){30, 10, 20, 3, 1, 2}},
      {"loss_se", .numbers = (double[]){1, 1, 1, 0.25, 0.25, 0.25}},
  };
  Table table = {columns, COUNT_OF(columns), 6};
  Roles roles = {0};
  assert_true(chart_choose_roles(&fixture->chart, &table, &roles));
  assert_true(chart_lines(&fixture->chart, &table, &roles));
  const Layer *layers = fixture->chart.figure.panels->layers;
  assert_string_equal(layers[1].label, "n = 5");
  assert_memory_equal(layers[0].y, ((double[]){0.5, 1.5, 2.5}), 3 * sizeof(double));
  assert_memory_equal(layers[3].x, ((double[]){1, 2, 3}), 3 * sizeof(double));
  assert_memory_equal(layers[3].y, ((double[]){10, 20, 30}), 3 * sizeof(double));
}

static void extreme_values_can_be_drawn(void **state) {
  static const double VALUES[] = {0, 1, 1 + 1e-15, 5e-324, -1.7e308, 1.7e308, 1e17, NAN, INFINITY};
  Fixture *fixture = *state;
  Chart *chart = &fixture->chart;
  for (size_t i = 0; i < COUNT_OF(VALUES) * COUNT_OF(VALUES) * 2; i++) {
    const double pair[] = {VALUES[i / 2 % COUNT_OF(VALUES)], VALUES[i / 2 / COUNT_OF(VALUES)]};
    const Column columns[] = {{"a", .numbers = pair}, {"b", .numbers = pair}};
    chart->x.log = i % 2 && pair[0] > 0 && pair[1] > 0;
    size_t count = i % 2 == 0 && isfinite(pair[0]) && isfinite(pair[1]) ? 1 : 2;
    assert_true(chart_cloud(chart, &(Table){columns, count, 2}, pair));
    assert_true(figure_to_text(&chart->figure, &CONTROL, &fixture->out, &fixture->error));
    assert_true(
        figure_to_picture(&chart->figure, PICTURE_SVG, &CONTROL, &fixture->out, &fixture->error));
    assert_null(strstr(fixture->out.bytes, "nan"));
    fixture->out.length = 0;
  }
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ticks_are_round_numbers),
      WITH_FIXTURE(a_region_is_projected_on_each_pair),
      WITH_FIXTURE(a_png_shows_the_accepted_cells),
      WITH_FIXTURE(text_stays_text),
      WITH_FIXTURE(whole_numbers_get_a_bin_each),
      WITH_FIXTURE(a_summary_chooses_its_own_roles),
      WITH_FIXTURE(extreme_values_can_be_drawn),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
