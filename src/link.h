#ifndef TWOFOLD_LINK_H
#define TWOFOLD_LINK_H

/* The links eta = g(mu) of generalised linear models. */

#include <stdbool.h>

/* At one eta: mu, 1 - mu, d mu / d eta, and the second derivative over the
 * first. An infinite eta gives the limit of the mean. */
typedef struct {
  double mean, rest, slope, bend;
} Mean;

typedef struct {
  const char *name;             /* as in R/family-links.R */
  Mean (*at)(double eta);       /* NaN where eta has no mean */
  double (*rough)(double mean); /* g, near enough for a start */
  bool chance;                  /* every eta gives a mean in (0, 1) */
  bool unitless;                /* eta has no unit, and -infinity gives 0 */
} Link;

/* For code that uses what is peculiar to one of them. */
extern const Link *const LOGIT, *const LOG, *const IDENTITY;

/* NULL if no link has that name. */
const Link *find_link(const char *name);

static inline Mean mean_at(const Link *link, const double eta) {
  return link->at(eta);
}

#endif
