/* Hooks that only return: the least that any way of counting calls can cost.  */

void mcount(void)
{
}

void _mcount(void)
{
}

void __fentry__(void)
{
}

void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)function, (void)caller;
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function, (void)caller;
}
