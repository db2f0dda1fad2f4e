/* Wrappers for the calls after which a program may be unable to reach or write its profile.  */
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/output/output.h"
#include "runtime/process/helper_thread.h"
#include "runtime/thread/thread_list.h"

#include <sys/types.h>
#include <unistd.h>

#ifdef SYS_setuid32
#define UID_CALL(name) SYS_##name##32
#else
#define UID_CALL(name) SYS_##name
#endif

static const uid_t unchanged = (uid_t)-1;

/* Returns whether a keeper was started for the change of the effective user to USER.  */
static bool prepare_for_user(uid_t user)
{
    return user != unchanged && user != 0 && user != geteuid() && output_keep_access();
}

static int conclude(bool started_keeper, int result)
{
    if (started_keeper && result != 0)
        output_release_access();
    return result;
}

/* libc changes the threads that it knows, so ours would keep the old rights.  */
static int conclude_for_user(bool started_keeper, int result)
{
    if (result == 0) {
        helper_restart();
        thread_list_await_openers();
    }
    return conclude(started_keeper, result);
}

PUBLIC int setuid(uid_t uid)
{
    bool started = prepare_for_user(uid);
    int (*real)(uid_t) = real_libc()->setuid;
    return conclude_for_user(started,
                             real ? real(uid) : real_libc_set_ids(UID_CALL(setuid), uid, 0, 0));
}

PUBLIC int seteuid(uid_t uid)
{
    bool started = prepare_for_user(uid);
    int (*real)(uid_t) = real_libc()->seteuid;
    return conclude_for_user(
        started,
        real ? real(uid) : real_libc_set_ids(UID_CALL(setresuid), unchanged, uid, unchanged));
}

PUBLIC int setreuid(uid_t ruid, uid_t euid)
{
    bool started = prepare_for_user(euid);
    int (*real)(uid_t, uid_t) = real_libc()->setreuid;
    return conclude_for_user(started, real ? real(ruid, euid)
                                           : real_libc_set_ids(UID_CALL(setreuid), ruid, euid, 0));
}

PUBLIC int setresuid(uid_t ruid, uid_t euid, uid_t suid)
{
    bool started = prepare_for_user(euid);
    int (*real)(uid_t, uid_t, uid_t) = real_libc()->setresuid;
    return conclude_for_user(started,
                             real ? real(ruid, euid, suid)
                                  : real_libc_set_ids(UID_CALL(setresuid), ruid, euid, suid));
}

PUBLIC int chroot(const char *path)
{
    bool started = output_keep_access();
    int result = conclude(started, real_libc()->chroot(path));
    if (result == 0)
        output_prefer_keeper();
    return result;
}
