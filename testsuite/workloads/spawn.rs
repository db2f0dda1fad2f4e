// Two threads, started through closures, each in a function of its own for a quarter of a second.
use std::time::{Duration, Instant};

#[inline(always)]
fn spin(step: u64) {
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(250) {
        for i in 0..1_000_000u64 {
            unsafe { std::ptr::read_volatile(&(i * step)) };
        }
    }
}

#[inline(never)]
fn parse() {
    spin(3)
}

#[inline(never)]
fn store() {
    spin(5)
}

fn main() {
    for thread in [std::thread::spawn(|| parse()), std::thread::spawn(|| store())] {
        thread.join().unwrap();
    }
}
