package archivestate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"pinch/internal/archive"
	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/safepath"
	"pinch/internal/source"
	"pinch/internal/value"
)

func (e *extraction) shown() string { return fileops.Redact(e.source.URL) }

func (e *extraction) chooseSource(ctx context.Context) (err error) {
	if e.SourceHashUpdate && e.SourceHash == "" {
		e.warnings = append(e.warnings, "The 'source_hash_update' argument is ignored when 'source_hash' is not also specified.")
	}
	e.source = fileops.Source{Hash: e.SourceHash, HashName: e.SourceHashName, Saltenv: e.env.DefaultSaltenv()}
	if e.source, err = e.source.Choose(ctx, e.env, e.Source); err != nil {
		return err
	}
	if e.source.URL == "" {
		return module.Errorf(`Invalid source "%s"`, value.String(e.Source))
	}
	name, _, _ := strings.Cut(e.source.URL, "?")
	e.file = archive.Archive{Format: cmp.Or(strings.ToLower(e.ArchiveFormat), archive.GuessFormat(name)), Password: e.Password}
	if !e.source.IsLocal() {
		e.file.Path, err = source.CachePath(e.env, e.source.URL, e.source.Saltenv)
		return err
	}
	e.source.URL = pypath.Real(module.ExpandUser(ctx, e.env, e.source.LocalPath()))
	if e.file.Path = e.source.URL; !pypath.IsFile(e.file.Path) {
		return module.Errorf("Source file '%s' does not exist", e.file.Path)
	}
	return nil
}

func (e *extraction) findSum(ctx context.Context) (err error) {
	if e.source.Hash != "" {
		e.sum, err = e.source.Sum(ctx, e.env, "")
	}
	return err
}

// fetch brings the archive into the cache. It returns a result if the state ends here.
func (e *extraction) fetch(ctx context.Context) (*module.Result, error) {
	if e.SkipFilesListVerify && e.sum.Hex != "" && e.sum.Hex == e.recordedSum() {
		result := module.Unchanged(fmt.Sprintf("Archive %s existing source sum is the same as the expected one and "+
			"skip_files_list_verify argument was set to True. Extraction is not needed", e.shown()))
		if e.env.Test {
			result.Outcome = module.WouldChange
		}
		return &result, nil
	}
	if e.source.IsLocal() {
		return nil, nil
	}
	if e.env.Test {
		return new(module.Pending(fmt.Sprintf(
			"Archive %s would be cached (if necessary) and checked to discover if extraction is needed", e.shown()), nil)), nil
	}
	result, err := e.env.CallState(ctx, "file.cached", e.source.URL, module.Kw("source_hash", e.source.Hash,
		"source_hash_name", e.SourceHashName, "skip_verify", e.SkipVerify, "saltenv", e.source.Saltenv, "use_etag", e.UseEtag))
	if err != nil {
		return nil, module.Errorf("Failed to cache %s: %v", e.shown(), err)
	}
	if result.Outcome != module.Success {
		return new(result.With("name", e.shown())), nil
	}
	return nil, nil
}

func (e *extraction) dropSource(ctx context.Context) {
	if keep := cmp.Or(e.KeepSource, e.Keep); keep == nil || *keep || e.source.IsLocal() {
		return
	}
	result, err := e.env.CallState(ctx, "file.not_cached", e.source.URL, module.Kw("saltenv", e.source.Saltenv))
	if err != nil {
		e.warnings = append(e.warnings, err.Error())
	} else if result.Outcome != module.Success {
		e.warnings = append(e.warnings, result.Comment)
	}
}

func (e *extraction) readListing(ctx context.Context) (err error) {
	if e.file.Format == archive.Zip && e.Password == "" {
		if encrypted, _ := archive.Encrypted(e.file.Path); encrypted { // the listing reports a bad file
			return module.Errorf("Archive %s is password-protected, but no password was specified. "+
				"Please set the 'password' argument.", e.shown())
		}
	}
	if e.file.Decompressor, err = host.SplitWords(e.ListOptions); err != nil {
		return module.Errorf("Invalid CLI options")
	}
	if e.listing, err = e.file.List(ctx, e.stripCount()); err != nil {
		return module.Errorf("%s", archive.ListError(e.file.Path, err))
	}
	if err := e.listing.Check(); err != nil {
		return e.refusal(err)
	}
	if top := e.listing.TopLevel(); e.EnforceToplevel && (len(top.Dirs) > 1 || len(top.Files) > 0) {
		return module.Errorf("Archive does not have a single top-level directory. To allow this archive to be extracted, set "+
			"'enforce_toplevel' to False. To avoid a '%s-bomb' it may also be advisable to set a top-level directory by adding "+
			"it to the 'name' value (for example, setting 'name' to %ssome_dir instead of %s).", e.file.Format, e.Name, e.Name)
	}
	if e.Clean && e.CleanParent {
		return module.Errorf("Only one of 'clean' and 'clean_parent' can be set to True")
	}
	return nil
}

func (e *extraction) refusal(err error) error {
	return module.Errorf("Refusing to extract %s: %v", e.shown(), err)
}

func (e *extraction) stripCount() int {
	match := regexp.MustCompile(`--strip(?:-components)?(?:\s+|=)["']?(\d{1,4})`).FindStringSubmatch(deref(e.Options))
	if match == nil || e.file.Format != archive.Tar {
		return 0
	}
	count, _ := strconv.Atoi(match[1])
	return count
}

func (e *extraction) hashType() string { return value.String(e.env.Config.Get("hash_type")) }

// sumFile is where Salt keeps the digest of the archive that was last extracted, in lines of "type:digest".
func (e *extraction) sumFile() string {
	cachedir, path := value.String(e.env.Config.Get("cachedir")), e.file.Path
	if relative, err := filepath.Rel(cachedir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(cachedir, "archive_hash", relative+".hash")
	}
	return safepath.Under(filepath.Join(cachedir, "archive_hash", "local"), path[len(filepath.VolumeName(path)):])
}

func (e *extraction) recordedSum() string {
	text, _ := os.ReadFile(e.sumFile()) // mostly there is none
	for line := range strings.FieldsSeq(string(text)) {
		if hex, found := strings.CutPrefix(line, e.hashType()+":"); found {
			return hex
		}
	}
	return ""
}

func (e *extraction) tracksSum() bool {
	return e.source.Hash != "" && e.SourceHashUpdate && !e.SkipVerify
}

func (e *extraction) sumChanged() bool {
	recorded := fileops.Sum{Type: e.hashType(), Hex: e.recordedSum()}
	return e.tracksSum() && recorded.Hex != "" && !recorded.Matches(e.file.Path)
}

// recordSum runs only after success, so that neither a dry run nor a failure uses up a change of the archive.
func (e *extraction) recordSum() {
	if !e.tracksSum() {
		return
	}
	sum, err := fileops.SumOf(e.hashType(), e.file.Path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(e.sumFile()), 0o777)
	}
	if err == nil {
		err = host.WriteFile(e.sumFile(), []byte(sum.Type+":"+sum.Hex+"\n"), host.WriteOptions{})
	}
	if err != nil {
		e.warnings = append(e.warnings, fmt.Sprintf("Failed to update checksum for %s: %v", e.file.Path, err))
	}
}
