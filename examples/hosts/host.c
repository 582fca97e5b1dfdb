// A game loop in miniature: it plays a scenario in frames of 16ms, answers for the players, and
// prints the story and where everybody ends up. docs/embedding.md says how to build it.

#include <stdio.h>
#include <stdlib.h>

#include "evt.h"

static const double FRAME = 0.016;
static const int MOST_FRAMES = 20 * 60 * 1000 / 16;

// Says whether the call gave a result, and leaves on an error.
static int got(EvtStatus status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", evt_last_error());
    exit(1);
  }
  return status == EVT_STATUS_OK;
}

// Plays one frame, and says whether more can happen.
static int frame(EvtRun *run) {
  got(evt_run_advance(run, FRAME));
  EvtRecord record;
  while (got(evt_run_next_record(run, &record))) {
    if (record.story) {
      puts(record.story);
    }
  }

  // A game would show these as buttons. This one takes the first that has to be answered.
  const EvtChoice *choices;
  size_t count;
  got(evt_run_choices(run, &choices, &count));
  int32_t is_typing;
  if (count > 0 && got(evt_run_is_typing(run, 0, &is_typing)) && is_typing) {
    puts("> hello");
    return got(evt_run_answer_typed(run, 0, "hello"));
  }
  if (count > 0 && !choices[0].is_offer) {
    printf("> %s\n", choices[0].label);
    return got(evt_run_answer(run, 0));
  }
  double due;
  return got(evt_run_next_due(run, &due));
}

static void print_places(EvtRun *run) {
  const uint32_t *entities;
  size_t count;
  got(evt_run_entities(run, &entities, &count));
  for (size_t i = 0; i < count; i++) {
    EvtPosition at;
    const char *label;
    const EvtJoint *joints;
    size_t joint_count = 0;
    if (got(evt_run_position(run, entities[i], &at))) {
      got(evt_run_label(run, entities[i], &label));
      got(evt_run_pose(run, entities[i], &joints, &joint_count));
      printf("%s is at (%d, %d) cm, with %zu joints\n", label, (int)(at.x * 100), (int)(at.y * 100),
             joint_count);
    }
  }
}

int main(int argc, char **argv) {
  EvtScenario *scenario;
  EvtRun *run;
  got(evt_scenario_open(argc > 1 ? argv[1] : "examples/cafe.evt", &scenario));
  got(evt_run_start(scenario, NULL, &run));
  evt_scenario_free(scenario);

  for (int frames = 0; frames < MOST_FRAMES; frames++) {
    if (!frame(run)) {
      break;
    }
  }

  print_places(run);
  EvtValue agents;
  got(evt_run_query(run, "count(a: Agent)", &agents));
  printf("There are %s agents.\n", agents.written);
  evt_run_free(run);
  return 0;
}
