//go:build bench && linux

package bench_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/internal/value"
)

// Each measurement here is made at two sizes, to show how it grows.

// timeAndPeak runs work once for each figure, since sampling the memory costs time.
func timeAndPeak(s *side, r *report, what string, work func() float64) {
	r.add(s, what, "ms", 0, work())
	r.add(s, what+": peak memory", "MB", 0, s.tree().peakPSS(func() { work() }))
}

func manyStates(t *testing.T, s *side, r *report) {
	s.start(t)
	for _, states := range []int{200, 2000} {
		sls := writeTemplated(t, s, states, 1)
		s.run(t, "state.apply", sls)
		timeAndPeak(s, r, fmt.Sprint(states, " states, no changes"), func() float64 { return s.reapply(t, sls, states) })
	}
}

func recurse(t *testing.T, s *side, r *report) {
	s.start(t)
	for _, files := range []int{100, 1000} {
		sls := fmt.Sprint("recurse", files)
		for i := range files {
			s.master.WriteState(t, fmt.Sprintf("%s/tree/%d/%d.txt", sls, i/50, i), strings.Repeat(fmt.Sprintln("line of", i), 100))
		}
		s.master.WriteState(t, sls+"/init.sls", fmt.Sprintf("{{ opts['root_dir'] }}/%s:\n  file.recurse:\n    - source: salt://%[1]s/tree\n", sls))
		what := fmt.Sprint("`file.recurse` of ", files, " files")
		took, _ := s.run(t, "state.apply", sls)
		r.add(s, what+", first run", "ms", 0, ms(took))
		timeAndPeak(s, r, what+", no changes", func() float64 { return s.reapply(t, sls, 1) })
		s.addCPU(r, what+", no changes", 0, 1, func() { s.reapply(t, sls, 1) })
	}
}

func largeFile(t *testing.T, s *side, r *report) {
	s.start(t)
	for _, megabytes := range []int64{100, 1000} {
		sls := fmt.Sprint("large", megabytes)
		s.master.WriteState(t, sls+".sls", fmt.Sprintf("{{ opts['root_dir'] }}/%s:\n  file.managed:\n    - source: salt://%[1]s.bin\n", sls))
		source, target := filepath.Join(s.master.Root, "states", sls+".bin"), filepath.Join(s.root, sls)
		file, err := os.Create(source)
		if err == nil {
			_, err = io.CopyN(file, rand.Reader, megabytes*1e6)
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			t.Fatal(err)
		}

		what := fmt.Sprint("`file.managed` of ", megabytes, " MB, first run")
		s.addCPU(r, what, 0, 1, func() {
			var took time.Duration
			peak := s.tree().peakPSS(func() { took, _ = s.run(t, "state.apply", sls) })
			r.add(s, what, "ms", 0, ms(took))
			r.add(s, what+": peak memory", "MB", 0, peak)
		})
		if info, err := os.Stat(target); err != nil || info.Size() != megabytes*1e6 {
			t.Fatalf("%s: %v, %v", target, info, err)
		}
		for _, path := range []string{source, target, filepath.Join(s.root, "cache", "files", "base", sls+".bin")} {
			os.Remove(path)
		}
	}
}

func largePillar(t *testing.T, s *side, r *report) {
	s.master.WritePillar(t, "top.sls", "base: {'*': [large]}")
	defer s.master.WritePillar(t, "top.sls", "base: {}")
	for _, megabytes := range []int{1, 10} {
		// JSON, since the master would spend a minute on that much YAML.
		var users []string
		for i := range megabytes * 2000 {
			users = append(users, fmt.Sprintf(`"user%d": {"uid": %[1]d, "groups": ["staff", "dev"], "key": "%0440[1]d"}`, i))
		}
		s.master.WritePillar(t, "large.sls", "#!json\n{\"users\": {"+strings.Join(users, ",\n")+"}}")
		s.start(t)
		if _, uid := s.run(t, "pillar.get", "users:user7:uid"); !value.Equal(uid, value.Int(7)) {
			t.Fatalf("the pillar has %s", value.Repr(uid))
		}
		what := fmt.Sprint("With ", megabytes, " MB of pillar: ")
		r.add(s, what+"`cmd.run true`", "ms", 0, median(11, func() float64 {
			took, _ := s.run(t, "cmd.run", "true")
			return ms(took)
		}))
		time.Sleep(10 * time.Second)
		r.add(s, what+"idle memory", "MB", 0, s.tree().pss())
		s.daemon.Kill()
	}
}
