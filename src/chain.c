#include "chain.h"

/* Depth first. A row is stacked once, so the stack holds at most n. */
void trace_chain(const Runtime *runtime, const Chain chain, int *flags,
                 int *order) {
  int *stack = runtime->allocate(chain.n + 1, sizeof(int));
  bool *seen = runtime->allocate(chain.n + 1, sizeof(bool));
  for (size_t i = 0; i < chain.n; i++) {
    if (!flags[i] || seen[i]) continue;
    size_t depth = 0;
    stack[depth++] = (int)i;
    seen[i] = true;
    while (depth > 0) {
      const int row = stack[depth - 1];
      int next = 0;
      for (size_t j = 0; j < chain.n_links && !next; j++) {
        const int from = chain.links[j][row];
        if (from > 0 && !seen[from - 1]) next = from;
      }
      if (next) {
        stack[depth++] = next - 1;
        seen[next - 1] = true;
      } else {
        depth--;
        flags[row] = true;
        if (order) *order++ = row;
      }
    }
  }
}

void sum_along_chain(const Runtime *runtime, const Chain chain,
                     const double *slopes, const double absent,
                     double *values) {
  int *flags = runtime->allocate(2 * chain.n + 1, sizeof(int));
  int *order = flags + chain.n;
  for (size_t i = 0; i < chain.n; i++) flags[i] = true;
  trace_chain(runtime, chain, flags, order);
  for (size_t k = 0; k < chain.n; k++) {
    const int row = order[k];
    for (size_t j = 0; j < chain.n_links; j++) {
      const int from = chain.links[j][row];
      if (from) values[row] += from > 0 ? slopes[j] * values[from - 1] : absent;
    }
  }
}
