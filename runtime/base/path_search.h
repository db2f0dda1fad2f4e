/* execvpe for a static program, in which our wrapper has taken the name and libc's code cannot
   always be reached by another.  */
#ifndef RUNTIME_BASE_PATH_SEARCH_H
#define RUNTIME_BASE_PATH_SEARCH_H

/* Returns -1 and sets errno, if it returns.  Async-signal-safe.  */
int path_search_exec(const char *file, char *const arguments[], char *const environment[]);

#endif
