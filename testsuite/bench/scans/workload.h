/* The size and the input that both programs use. */
enum { N = 1 << 28, RUNS = 11 };

/* From 0 to 7.  Half of them are odd. */
#define ELEMENT(i) ((int)((unsigned)(i)*2654435761U >> 29))
