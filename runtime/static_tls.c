/* Part of the preload library alone.  One initial-exec variable makes the loader put all of a
   library's thread-local variables in static TLS, even under dlopen.  See base/thread_locals.h.  */

static _Thread_local char anchor __attribute__((tls_model("initial-exec")));

__attribute__((used)) static char *use_anchor(void)
{
    return &anchor;
}
