/* The wall clock: samples of blocked threads, taken from outside so that they never wake.  */
#ifndef RUNTIME_SAMPLE_WAITS_H
#define RUNTIME_SAMPLE_WAITS_H

/* Look once at every thread.  Context: the helper thread, holding the control lock.  */
void waits_sample(void);

#endif
