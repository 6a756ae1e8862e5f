#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

const char OPTIONS_USAGE[] =
    "Usage: repro [OPTION ...] [FILE] [NAME=VALUE ...]\n"
    "Exact p-values and confidence intervals for privatised data, by simulation.\n"
    "\n"
    "Runs the script in FILE, whose `arg(\"NAME\")` reads a VALUE. Without a FILE, starts an\n"
    "interactive session on a terminal, and otherwise runs standard input.\n"
    "\n"
    "  -e CODE       run CODE in place of a file\n"
    "  --seed N      make the run repeatable (default: a seed from the operating system)\n"
    "  --threads N   use at most N threads (default: every core); results do not depend on N\n"
    "  --check       report the errors that can be found without running\n"
    "  --help        show this text\n"
    "  --version     show the version\n"
    "\n"
    "Exit status: 0 on success, 1 for an error in the script or its data, 2 for wrong usage,\n"
    "130 after an interrupt. `repro -e 'help()'` lists the functions.\n";

enum { WORD = 1, SEED = 256, THREADS, CHECK, VERSION };

static const struct option LONG_OPTIONS[] = {
    {"seed", required_argument, NULL, SEED}, {"threads", required_argument, NULL, THREADS},
    {"check", no_argument, NULL, CHECK},     {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION}, {0},
};

static bool read_whole(const char *option, const char *text, uint64_t least, uint64_t most,
                       uint64_t *number, Error *error) {
  errno = 0;
  *number = strtoull(text, NULL, 10);
  bool only_digits = text[0] && !text[strspn(text, "0123456789")];
  return (only_digits && errno == 0 && *number >= least && *number <= most) ||
         error_set(error, "`%s` needs a whole number from %" PRIu64 " to %" PRIu64 ", not `%s`",
                   option, least, most, text);
}

static bool add_argument(Options *options, const char *word, size_t name_length, Error *error) {
  for (size_t i = 0; i < options->arguments.count; i++)
    if (strncmp(options->arguments.items[i], word, name_length + 1) == 0)
      return error_set(error, "`%.*s` is given twice", (int)name_length, word);
  return LIST_PUSH(&options->arguments, word, error);
}

// A path with `=` in it is told from NAME=VALUE by an earlier slash or dot.
static bool read_word(Options *options, const char *word, Error *error) {
  size_t name_length = strcspn(word, options->file ? "=" : "=/.");
  if (name_length > 0 && word[name_length] == '=')
    return add_argument(options, word, name_length, error);
  if (options->file) return error_set(error, "`%s` is not of the form NAME=VALUE", word);
  options->file = word;
  return true;
}

static bool read_option(Options *options, int option, const char *word, Error *error) {
  uint64_t threads = 0;
  switch (option) {
  case WORD: return read_word(options, optarg, error);
  case 'e':
    text_printf(&options->code, "%s%s", options->has_code ? "\n" : "", optarg);
    options->has_code = true;
    return text_finish(&options->code, error);
  case SEED:
    options->seeded = true;
    return read_whole("--seed", optarg, 0, UINT64_MAX, &options->seed, error);
  case THREADS:
    if (!read_whole("--threads", optarg, 1, OPTIONS_MAX_THREADS, &threads, error)) return false;
    options->threads = (int)threads;
    return true;
  case CHECK: options->check = true; return true;
  case 'h': options->help = true; return true;
  case VERSION: options->version = true; return true;
  case ':': return error_set(error, "`%s` needs a value", word);
  default: return error_set(error, "`%s` is not an option", word);
  }
}

bool options_parse(int count, char **words, Options *options, Error *error) {
  *options = (Options){0};
  for (;;) {
    const char *word = optind < count ? words[optind] : "";
    // "-" gives plain words in their order, and ":" leaves the messages to us.
    int option = getopt_long(count, words, "-:e:h", LONG_OPTIONS, NULL);
    if (option == -1) break;
    if (!read_option(options, option, word, error)) return false;
  }
  for (; optind < count; optind++)
    if (!read_word(options, words[optind], error)) return false;
  if (options->file && options->has_code)
    return error_set(error, "give either `-e` or a file such as `%s`, not both", options->file);
  if (options->file && strcmp(options->file, "-") == 0) options->file = NULL;
  return true;
}

void options_free(Options *options) {
  text_free(&options->code);
  free((void *)options->arguments.items);
}
