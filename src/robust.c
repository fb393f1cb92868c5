#include "robust.h"

#include <string.h>

typedef struct {
  const Clusters *clusters;
  Matrix directions;
  const double *residuals;
  Block *sums, *scores;
  double *out;
} ScorePass;

/* Summing first leaves one product for each cluster, not for each row. */
static const Block *score_block(const Kernel *kernel, const ScorePass *pass,
                                const Rows range, const size_t worker) {
  const size_t first = cluster_start(pass->clusters, range.first);
  pack_cluster_sums(kernel, pass->clusters, range, pass->residuals + first,
                    pass->sums + worker);
  block_product(kernel, pass->sums + worker, pass->directions,
                pass->scores + worker);
  return pass->scores + worker;
}

static size_t pass_width(const Matrix directions) {
  return max_size(directions.n_rows, directions.n_cols);
}

static void visit_scores(const Runtime *runtime, const Clusters *clusters,
                         const Matrix directions, const double *residuals,
                         const BlockTask task, double *out) {
  ScorePass pass = {.clusters = clusters,
                    .directions = directions,
                    .residuals = residuals,
                    .sums = new_blocks(runtime, clusters->basis.count),
                    .scores = new_blocks(runtime, directions.n_cols),
                    .out = out};
  visit_rows(runtime, all_rows(clusters->count), pass_width(directions), task,
             &pass);
}

static void store_scores(const Kernel *kernel, void *context, const Rows range,
                         const size_t lane, const size_t worker) {
  (void)lane;
  const ScorePass *pass = context;
  const Block *scores = score_block(kernel, pass, range, worker);
  for (size_t j = 0; j < scores->n_cols; j++) {
    memcpy(pass->out + range.first + j * pass->clusters->count,
           block_column(scores, j), range.count * sizeof(double));
  }
}

void cluster_scores(const Runtime *runtime, const Clusters *clusters,
                    const Matrix directions, const double *residuals,
                    double *scores) {
  visit_scores(runtime, clusters, directions, residuals, store_scores, scores);
}

static void add_score_products(const Kernel *kernel, void *context,
                               const Rows range, const size_t lane,
                               const size_t worker) {
  const ScorePass *pass = context;
  const Block *scores = score_block(kernel, pass, range, worker);
  add_crossproduct(kernel, scores, scores, true,
                   pass->out + lane * scores->n_cols * scores->n_cols);
}

void sandwich(const Runtime *runtime, const Clusters *clusters,
              const Matrix directions, const double *residuals,
              double *covariance) {
  const size_t m = directions.n_cols;
  const size_t n_lanes = count_lanes(clusters->count, pass_width(directions));
  double *sums = new_doubles(runtime, n_lanes * m * m);
  visit_scores(runtime, clusters, directions, residuals, add_score_products,
               sums);
  sum_lanes(sums, m * m, n_lanes);
  for (size_t j = 0; j < m; j++) {
    for (size_t i = 0; i <= j; i++) {
      covariance[i + j * m] = covariance[j + i * m] = sums[i + j * m];
    }
  }
}
