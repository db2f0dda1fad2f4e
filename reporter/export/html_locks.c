/* The page's locks, with their waiters and holders over the whole run.  */
#include "reporter/export/html.h"

static void put_parties(struct page *page, const char *key, const struct lock_party *parties,
                        size_t count)
{
    html_open(page, key, '[');
    for (size_t i = 0; i < count; i++) {
        html_place(page, page->profile->locations[parties[i].location]);
        html_seconds(page, parties[i].seconds);
    }
    html_close(page, ']');
}

void html_locks(struct page *page, const struct locks *locks)
{
    html_open(page, "locks", '[');
    for (size_t i = 0; i < locks->count; i++) {
        const struct contended_lock *lock = &locks->items[i];
        html_open(page, NULL, '{');
        html_key(page, "name");
        html_text(page, lock->name);
        html_key(page, "kind");
        html_text(page, lock_kind_name(lock->kind));
        html_member(page, "time", cost_microseconds(lock->waited));
        put_parties(page, "waiters", lock->waiters, lock->waiter_count);
        put_parties(page, "holders", lock->holders, lock->holder_count);
        html_key(page, "unknown");
        html_seconds(page, lock->unknown_seconds);
        html_close(page, '}');
    }
    html_close(page, ']');
}
