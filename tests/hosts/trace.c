// Prints the trace of one run, for .ci/hosts to hold against that of a debug build.
// Usage: trace FILE SEED SECONDS [PARAM VALUE]

#include <stdio.h>
#include <stdlib.h>

#include "evt.h"

static EvtStatus must(EvtStatus status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", evt_last_error());
    exit(1);
  }
  return status;
}

int main(int count, char **words) {
  EvtScenario *scenario;
  EvtOptions *options;
  EvtRun *run;
  EvtRecord record;
  if (count != 4 && count != 6) {
    fputs("usage: trace FILE SEED SECONDS [PARAM VALUE]\n", stderr);
    return 2;
  }
  must(evt_scenario_open(words[1], &scenario));
  must(evt_options_new(&options));
  must(evt_options_seed(options, strtoull(words[2], NULL, 10)));
  must(evt_options_unattended(options));
  if (count == 6) {
    must(evt_options_set(options, words[4], words[5]));
  }
  must(evt_run_start(scenario, options, &run));
  must(evt_run_advance(run, atof(words[3])));
  while (must(evt_run_next_record(run, &record)) == EVT_STATUS_OK) {
    puts(record.json);
  }
  evt_run_free(run);
  evt_options_free(options);
  evt_scenario_free(scenario);
  return 0;
}
