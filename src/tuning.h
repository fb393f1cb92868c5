#ifndef TWOFOLD_TUNING_H
#define TWOFOLD_TUNING_H

/* Chooses a job's candidate from its trials, and says how many to try. A
 * default grid whose end costs as much as all the rest is tried in stages. */

#include "resample.h"

size_t first_stage(const Runtime *runtime, const Method *method,
                   const Parts *parts, const Job *job);

/* `misfits` has n_candidates for each trial. Fills in job k's errors and its
 * choice, and raises its n_tried if it must try more. */
void choose_candidate(const Method *method, const Job *job, size_t n_rows,
                      const Misfit *misfits, size_t k, const Results *results);

#endif
