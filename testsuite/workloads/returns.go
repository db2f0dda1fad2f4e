// Usage: app [STATUS].  Use 0.3 s of CPU time in main.work, then return from main or call os.Exit.
package main

import (
	"os"
	"strconv"
	"syscall"
)

var sum uint64

//go:noinline
func work() {
	for usage := new(syscall.Rusage); usage.Utime.Nano()+usage.Stime.Nano() < 3e8; {
		for i := uint64(0); i < 3e6; i++ {
			sum += i * i
		}
		syscall.Getrusage(syscall.RUSAGE_SELF, usage)
	}
}

func main() {
	work()
	if len(os.Args) > 1 {
		status, _ := strconv.Atoi(os.Args[1])
		os.Exit(status)
	}
}
