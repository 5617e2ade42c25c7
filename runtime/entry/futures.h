/* Futures that pass between functions. */
#ifndef OFL_ENTRY_FUTURES_H
#define OFL_ENTRY_FUTURES_H

/* A file is unloaded, and other functions may come to have its addresses. */
void ofl_forget_takers(void);

#endif
