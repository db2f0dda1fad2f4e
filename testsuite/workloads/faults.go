// Goroutines that are preempted, fault and get signals, while C has a handler and a thread too.
package main

/*
#include <pthread.h>
#include <signal.h>

static volatile int handled;
static char own[1 << 16];

static void note(int number) { handled = number; }

static void handle_in_c(void)
{
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = note, .sa_flags = SA_ONSTACK}, 0);
}

static void use_own_stack(void) { sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, 0); }
static int handled_in_c(void) { return handled; }
*/
import "C"

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

func fault() (recovered int) {
	defer func() {
		if recover() != nil {
			recovered = 1
		}
	}()
	var nowhere *int
	return *nowhere
}

func faults(results chan int) {
	sum := 0
	for i := 0; i < 2000; i++ {
		sum += fault()
	}
	results <- sum
}

func main() {
	// Only a signal gets this loop to stop for the collector.
	go func() {
		for {
		}
	}()
	results := make(chan int)
	go faults(results)
	go func() {
		runtime.LockOSThread()
		C.use_own_stack()
		faults(results)
		select {}
	}()
	for i := 0; i < 10; i++ {
		runtime.GC()
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	C.handle_in_c()
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	syscall.Kill(os.Getpid(), syscall.SIGUSR2)
	for C.handled_in_c() == 0 {
	}
	fmt.Println(<-results+<-results, <-signals)
}
