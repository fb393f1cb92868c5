#include "rotation.h"

#include <math.h>
#include <string.h>

#include "eigen.h"

/* A squared singular value this small is rounding. */
static const double LEAST_LEVERAGE = 1e-14;

Rotation plan_rotation(const Runtime *runtime, const Columns basis,
                       const int *cluster, const size_t count) {
  Rows *members = runtime->allocate(count, sizeof(Rows));
  int *starts = runtime->allocate(count + 1, sizeof(int));
  int *order = runtime->allocate(basis.n_rows, sizeof(int));
  for (size_t i = 0; i < basis.n_rows; i++) members[cluster[i] - 1].count++;
  for (size_t g = 0, first = 0; g < count; g++) {
    const size_t size = members[g].count;
    starts[g + 1] = starts[g] + (int)min_size(size, basis.count);
    members[g] = (Rows){order, first, 0};
    first += size;
  }
  for (size_t i = 0; i < basis.n_rows; i++) {
    Rows *own = members + cluster[i] - 1;
    order[own->first + own->count++] = (int)i;
  }
  return (Rotation){count, members, starts};
}

typedef struct {
  Columns joined; /* [Q e] */
  Tridiagonal system;
  double *vectors;
  double *rows, *row; /* of [Q e], each contiguous */
  double *grams;      /* of [Q e], per lane */
  Block *blocks;      /* for each thread that this worker may use */
} Workspace;

typedef struct {
  const Rotation *rotation;
  Rotated out;
  size_t per_task;
  Workspace *workspaces;
} RotationLoop;

/* With no more rows than columns, Q_g Q_g' = U L U' and the rows become
 * U' [Q_g e_g]. */
static void rotate_short(const Runtime *runtime, Workspace *work,
                         const Rows members, const Rotated out,
                         const size_t start) {
  const Kernel *kernel = runtime->kernel;
  const size_t n = members.count, width = work->joined.count, p = width - 1;
  for (size_t j = 0; j < width; j++) {
    for (size_t i = 0; i < n; i++) {
      work->rows[j + i * width] = work->joined.column[j][row_at(members, i)];
    }
  }
  Tridiagonal system = work->system;
  system.size = n;
  for (size_t k = 0; k < n; k++) {
    for (size_t i = 0; i <= k; i++) {
      system.a[i + k * n] =
          kernel->dot(work->rows + i * width, work->rows + k * width, p);
    }
    if (k % 32 == 31) allow_interrupt(runtime);
  }
  diagonalise(runtime, &system, work->vectors);

  for (size_t k = 0; k < n; k++) {
    memset(work->row, 0, width * sizeof(double));
    for (size_t i = 0; i < n; i++) {
      kernel->axpy(work->vectors[i + k * n], work->rows + i * width, work->row,
                   width);
    }
    for (size_t j = 0; j < p; j++) out.basis[j][start + k] = work->row[j];
    out.residuals[start + k] = work->row[p];
    out.leverage[start + k] = kernel->dot(work->row, work->row, p);
    if (k % 32 == 31) allow_interrupt(runtime);
  }
}

static void add_gram(const Kernel *kernel, void *context, const Rows rows,
                     const size_t lane, const size_t worker) {
  const Workspace *work = context;
  Block *block = work->blocks + worker;
  pack_columns(work->joined, rows, block);
  add_crossproduct(kernel, block, block, true,
                   work->grams + lane * block->n_cols * block->n_cols);
}

/* With more, Q_g'Q_g = V L V' and U = Q_g V L^(-1/2), so the rows become
 * L^(1/2) V' and the residuals L^(-1/2) V' Q_g'e_g. */
static void rotate_tall(const Runtime *runtime, Workspace *work,
                        const Rows members, const Rotated out,
                        const size_t start) {
  const size_t width = work->joined.count, p = width - 1;
  const size_t n_lanes = count_lanes(members.count, width);
  memset(work->grams, 0, n_lanes * width * width * sizeof(double));
  visit_rows(runtime, members, width, add_gram, work);
  sum_lanes(work->grams, width * width, n_lanes);
  for (size_t j = 0; j < p; j++) {
    memcpy(work->system.a + j * p, work->grams + j * width, p * sizeof(double));
  }
  diagonalise(runtime, &work->system, work->vectors);

  for (size_t k = 0; k < p; k++) {
    const double *v = work->vectors + k * p;
    const double h = fmax(work->system.diagonal[k], 0), length = sqrt(h);
    const double along = runtime->kernel->dot(v, work->grams + p * width, p);
    for (size_t j = 0; j < p; j++) out.basis[j][start + k] = length * v[j];
    out.residuals[start + k] = h > LEAST_LEVERAGE ? along / length : 0;
    out.leverage[start + k] = h;
  }
}

static void rotate_some(const Runtime *runtime, void *context,
                        const size_t index, const size_t worker) {
  const RotationLoop *loop = context;
  const Rotation *rotation = loop->rotation;
  Workspace *work = loop->workspaces + worker;
  const size_t end = min_size((index + 1) * loop->per_task, rotation->count);
  for (size_t g = index * loop->per_task; g < end; g++) {
    const Rows members = rotation->members[g];
    const size_t start = (size_t)rotation->starts[g];
    if (members.count < work->joined.count) {
      rotate_short(runtime, work, members, loop->out, start);
    } else {
      rotate_tall(runtime, work, members, loop->out, start);
    }
  }
}

static Workspace new_workspace(const Runtime *runtime, const Columns joined,
                               const size_t largest, Block *blocks) {
  const size_t width = joined.count, size = min_size(largest, width - 1);
  const size_t n_lanes = largest < width ? 0 : count_lanes(largest, width);
  return (Workspace){.joined = joined,
                     .system = new_tridiagonal(runtime, size),
                     .vectors = new_doubles(runtime, size * size),
                     .rows = new_doubles(runtime, size * width),
                     .row = new_doubles(runtime, width),
                     .grams = new_doubles(runtime, n_lanes * width * width),
                     .blocks = blocks};
}

/* The cost of the dearest task, and the size of the largest cluster. */
static double survey_tasks(const Rotation *rotation, const size_t per_task,
                           const size_t p, size_t *largest) {
  double cost = 0, most = 0;
  for (size_t g = 0; g < rotation->count; g++) {
    const size_t n = rotation->members[g].count;
    const double size = (double)min_size(n, p);
    if (g % per_task == 0) cost = 0;
    cost += size * (2 * (double)n * (double)p + 6 * size * size);
    most = fmax(most, cost);
    *largest = max_size(*largest, n);
  }
  return most;
}

void rotate_clusters(const Runtime *runtime, const Rotation *rotation,
                     const Columns basis, const double *residuals,
                     const Rotated out) {
  const size_t p = basis.count;
  const double **column = runtime->allocate(p + 1, sizeof(double *));
  memcpy(column, basis.column, p * sizeof(double *));
  column[p] = residuals;
  const Columns joined = {column, basis.n_rows, p + 1};

  /* A task has about a block of rows, so threads seldom share a cache line. */
  const size_t per_task =
      max_size(1, BLOCK_ROWS * rotation->count / basis.n_rows);
  const size_t n_tasks = (rotation->count + per_task - 1) / per_task;
  size_t largest = 0;
  const size_t workers = plan_workers(
      runtime, n_tasks, survey_tasks(rotation, per_task, p, &largest));
  RotationLoop loop = {rotation, out, per_task,
                       runtime->allocate(workers, sizeof(Workspace))};
  Block *blocks = new_blocks(runtime, p + 1);
  for (size_t w = 0; w < workers; w++) {
    loop.workspaces[w] = new_workspace(runtime, joined, largest, blocks + w);
  }
  run_tasks(runtime, workers, n_tasks, rotate_some, &loop);
}
