// A thread works, and then overflows its stack, which Rust reports from a small signal stack.
#[inline(never)]
fn descend(depth: u64) -> u64 {
    let frame = [depth; 64];
    if unsafe { std::ptr::read_volatile(&frame[0]) } == u64::MAX {
        return 0;
    }
    descend(depth + 1) + unsafe { std::ptr::read_volatile(&frame[1]) }
}

fn main() {
    let worker = std::thread::Builder::new().name("deep".into()).spawn(|| {
        let start = std::time::Instant::now();
        while start.elapsed().as_millis() < 50 {}
        descend(0)
    });
    println!("{}", worker.unwrap().join().unwrap());
}
