/* Runs the program's signal handlers where they can see its data. */
#ifndef OFL_HANDLERS_H
#define OFL_HANDLERS_H

/* Empties the device if a handler might be unable to.  The thread is about to go back to the
 * program. */
void ofl_provide_for_handlers(void);

#endif
