/* One loop in each, but for the last three. */
double dot(int n, const double *x, const double *y);
float sum_of(int n, const float *x);
void axpy(int n, double a, const double *x, double *y);
void scale(int n, float a, float *x);
double axpy_and_sum(int n, double a, const double *x, double *y);
void scale_on_cpu(int n, double a, double *x);

/* These need the value on the host. */
void add_if_positive(int n, double a, double *x);
void set_first(double a, double *x);
double first_of(const double *x);
