package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"pinch/internal/testenv"
)

const roleVariable = "PINCH_TEST_TREE_ROLE"

func treeMember(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^TestEndingATree$")
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// playRole is a process of a tree, whose leaf prints its pid. The parent of an orphan ends at once.
func playRole(role string) {
	start := func(role string) *exec.Cmd {
		cmd := treeMember(role)
		cmd.Stdout = os.Stdout
		if err := cmd.Start(); err != nil {
			panic(err)
		}
		return cmd
	}
	switch role {
	case "leader":
		if err := LeadTree(); err != nil {
			panic(err)
		}
		_ = start("deserter").Wait()
	case "deserter":
		start("leaf")
		os.Exit(0)
	case "parent":
		start("leaf")
	case "leaf":
		fmt.Println(os.Getpid())
	}
	time.Sleep(5 * time.Minute)
	os.Exit(0)
}

func readLeaf(t *testing.T, output io.Reader) Process {
	t.Helper()
	var pid int
	_, err := fmt.Fscanln(bufio.NewReader(output), &pid)
	leaf, ok := FindProcess(pid)
	if !ok {
		t.Fatalf("no leaf: %v", err)
	}
	return leaf
}

func TestEndingATree(t *testing.T) {
	if role := os.Getenv(roleVariable); role != "" {
		playRole(role)
	}
	for _, role := range []string{"leader", "parent"} {
		t.Run("by a signal to its "+role, func(t *testing.T) {
			cmd := treeMember(role)
			output, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			leaf := readLeaf(t, output)
			if err := SignalTree(cmd.Process.Pid, syscall.SIGHUP); err == nil {
				t.Error("HUP was accepted")
			}
			if err := SignalTree(cmd.Process.Pid, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			testenv.Eventually(t, "the leaf ends", func() bool { return !leaf.Alive() })
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != int(syscall.SIGKILL) {
				t.Errorf("the root ended with %v", err)
			}
		})
	}
	t.Run("by giving up on a command", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		output, sink := io.Pipe()
		ended := make(chan error)
		go func() {
			defer sink.Close()
			_, err := Run(ctx, Command{Argv: treeMember("").Args, Env: []string{roleVariable + "=deserter"}, Stdout: sink})
			ended <- err
		}()
		leaf := readLeaf(t, output)
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		testenv.Eventually(t, "the leaf ends", func() bool { return !leaf.Alive() })
	})
}
