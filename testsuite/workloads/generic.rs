// Nearly all the time is in a generic method of a trait whose path has the word "clone".
struct Tape<T>(T);

impl<T: Copy> Clone for Tape<T> {
    #[inline(never)]
    fn clone(&self) -> Self {
        for i in 0..200_000_000u64 {
            unsafe { std::ptr::read_volatile(&i) };
        }
        Tape(self.0)
    }
}

fn main() {
    println!("{}", Tape(std::env::args().count()).clone().0);
}
