package filestate

import (
	"context"
	"slices"
	"strings"
	"sync"

	"pinch/internal/module"
	"pinch/internal/value"
)

// accumulators holds the text that file.accumulated has gathered in this job.
type accumulators struct {
	mu  sync.Mutex
	all []*accumulator
}

type accumulator struct {
	file, name string
	chunks     []value.Value
	readers    []string // the IDs of the states that it was gathered for
}

func accumulatorsOf(env *module.Env) *accumulators {
	type key struct{}
	store, _ := module.Remember(env.Memo, key{}, func() (*accumulators, error) { return &accumulators{}, nil })
	return store
}

// add reports whether any chunk was new.
func (s *accumulators) add(file, name string, chunks []value.Value, readers []string) (charged bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.all, func(acc *accumulator) bool { return acc.file == file && acc.name == name })
	if at < 0 {
		at, s.all = len(s.all), append(s.all, &accumulator{file: file, name: name})
	}
	acc := s.all[at]
	acc.readers = append(acc.readers, readers...)
	for _, chunk := range chunks {
		if !value.Contains(acc.chunks, chunk) {
			acc.chunks, charged = append(acc.chunks, chunk), true
		}
	}
	return charged
}

// chunksFor maps the name of each accumulator of a file to its chunks.
func (s *accumulators) chunksFor(file string) *value.Dict {
	return s.collect(func(acc *accumulator) bool { return acc.file == file })
}

// linesFor returns what was gathered for one state of a file, or else for the file.
func (s *accumulators) linesFor(file, id string) []string {
	chosen := s.collect(func(acc *accumulator) bool { return acc.file == file && slices.Contains(acc.readers, id) })
	if chosen.Len() == 0 {
		chosen = s.chunksFor(file)
	}
	var lines []string
	for _, chunks := range chosen.All() {
		lines = append(lines, textsOf(chunks)...)
	}
	return lines
}

func (s *accumulators) collect(wanted func(*accumulator) bool) *value.Dict {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := value.NewDict()
	for _, acc := range s.all {
		if wanted(acc) {
			found.Set(acc.name, value.NewList(slices.Clone(acc.chunks)...))
		}
	}
	return found
}

type accumulatedArgs struct {
	Name     string         `salt:"name"`
	Filename string         `salt:"filename"`
	Text     value.Value    `salt:"text"`
	_        module.Ignored `salt:"**kwargs"`
}

// accumulated gathers text for a later file.managed, whose template sees it as "accumulator", or file.blockreplace.
// It must name that state in require_in or watch_in.
func accumulated(_ context.Context, env *module.Env, a accumulatedArgs) (module.Result, error) {
	if err := needName(module.Path(a.Name), "accumulated"); err != nil {
		return refused(err)
	}
	if value.IsNone(a.Text) {
		return failedf("No text supplied for accumulator")
	}
	var readers []string
	forFile := false
	for _, requisite := range slices.Concat(value.Listify(env.Low.Get("require_in")), value.Listify(env.Low.Get("watch_in"))) {
		if target, ok := requisite.(*value.Dict); ok {
			forFile = forFile || target.Has("file")
			readers = append(readers, target.GetStr("file"))
		} else {
			forFile = forFile || strings.Contains(value.String(requisite), "file")
			readers = append(readers, value.String(requisite))
		}
	}
	if !forFile {
		return failedf("Orphaned accumulator %s in %s:%s", a.Name, env.Low.GetStr("__sls__"), env.Low.GetStr("__id__"))
	}
	if accumulatorsOf(env).add(a.Filename, a.Name, value.Listify(a.Text), readers) {
		return unchangedf("Accumulator %s for file %s was charged by text", a.Name, a.Filename)
	}
	return module.Unchanged(""), nil
}
