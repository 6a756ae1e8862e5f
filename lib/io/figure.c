#include "io/figure.h"

#include <string.h>

static bool lists(const Legend *legend, const char *label) {
  for (size_t i = 0; i < legend->count; i++)
    if (strcmp(legend->layers[i]->label, label) == 0) return true;
  return false;
}

Legend figure_legend(const Figure *figure) {
  Legend legend = {0};
  for (size_t i = 0; i < figure->panel_count; i++)
    for (size_t j = 0; j < figure->panels[i].layer_count; j++) {
      const Layer *layer = &figure->panels[i].layers[j];
      if (layer->label && legend.count < STYLE_COUNT && !lists(&legend, layer->label))
        legend.layers[legend.count++] = layer;
    }
  return legend;
}

Label figure_label(const char *text) {
  Label label;
  text_excerpt(text ? text : "", label.text, sizeof label.text);
  return label;
}
