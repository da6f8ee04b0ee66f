package job

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/host"
	"pinch/internal/safepath"
	"pinch/internal/stored"
	"pinch/internal/value"
)

const (
	recordVersion = 1
	recordSuffix  = ".job"
)

// Record says which process answers for a job. It lasts until the master has the return or the spool does,
// so a record whose process is gone is a job that the master has yet to hear about.
type Record struct {
	Publication *value.Dict
	// Master names the master that gets the return. It is empty if none does.
	Master  string
	Process host.Process
	// Queued marks a job that has not started. Its process is the daemon.
	Queued bool
	// Local marks a salt-call, whose caller sees for themselves how it ends.
	Local bool
	// Return is the finished return, kept here while a slow master has not yet taken it.
	Return *value.Dict
}

// ID returns the job's id.
func (r Record) ID() string { return r.Publication.GetStr("jid") }

// Fields returns the record in its stored form.
func (r Record) Fields() *value.Dict {
	return value.DictOf(
		"version", recordVersion, "publication", r.Publication, "master", r.Master,
		"pid", r.Process.PID, "started", r.Process.Start,
		"queued", r.Queued, "local", r.Local, "return", r.Return,
	)
}

// RecordFrom is the inverse of Fields.
func RecordFrom(fields *value.Dict) Record {
	pid, _ := value.AsInt(fields.Get("pid"))
	return Record{
		Publication: fields.GetDict("publication"),
		Master:      fields.GetStr("master"),
		Process:     host.Process{PID: int(pid), Start: fields.GetStr("started")},
		Queued:      fields.GetBool("queued"),
		Local:       fields.GetBool("local"),
		Return:      fields.GetDict("return"),
	}
}

// Describe returns the record as saltutil.running shows it.
func (r Record) Describe() *value.Dict {
	described := value.DictOf("pid", r.Process.PID)
	described.Update(r.Publication)
	described.Delete(ReturnAs)
	if r.Queued {
		described.Set("pid", 0)
		described.Set("queued", true)
	}
	return described
}

// Records is the folder of job records, which all of a minion's processes share.
type Records struct{ Dir string }

func (rs Records) path(id string) string {
	return filepath.Join(rs.Dir, safepath.Name(id+recordSuffix))
}

// Save writes a record. It is private, since a job's arguments may be secret.
func (rs Records) Save(r Record) error {
	return stored.Write(rs.path(r.ID()), r.Fields(), !r.Local)
}

// Remove deletes a job's record, if it has one.
func (rs Records) Remove(id string) error { return stored.Remove(rs.path(id)) }

// Load reads one job's record.
func (rs Records) Load(id string) (Record, error) { return readRecord(rs.path(id)) }

// All returns every record that can be read, and an error for the others.
func (rs Records) All() ([]Record, error) {
	entries, err := os.ReadDir(rs.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []Record
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), recordSuffix) {
			continue
		}
		if record, unreadable := readRecord(filepath.Join(rs.Dir, entry.Name())); unreadable == nil {
			records = append(records, record)
		} else if !errors.Is(unreadable, fs.ErrNotExist) {
			err = errors.Join(err, unreadable)
		}
	}
	return records, err
}

func readRecord(path string) (Record, error) {
	fields, err := stored.Read(path, recordVersion)
	if err != nil {
		return Record{}, err
	}
	return RecordFrom(fields), nil
}
