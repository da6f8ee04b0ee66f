package mountstate

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/systool"
	"pinch/internal/value"
)

// The kernel does not show these options, or these keys with any value.
const (
	invisibleOptions = "_netdev auto backup-volfile-servers bg bind defaults delay_connect intr loop noauto nobootwait " +
		"nofail nointr nonempty rbind reconnect soft transform_symlinks users"
	invisibleKeys = "actimeo comment credentials direct-io-mode password port retry secretfile"
)

// secretKeys have values that no result may show.
const secretKeys = "pass pass2 password password2 secret"

func among(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func shownOptions(mount *value.Dict) []string {
	return slices.Concat(value.Strings(mount.Get("opts")), value.Strings(mount.Get("superopts")))
}

// correctOptions remounts if an option is not in force, or if one from the last run is no longer asked for.
func (m *mounter) correctOptions(ctx context.Context) error {
	changed, forecast := m.lackingOptions(ctx), ") changed"
	if len(changed) == 0 {
		last, err := m.lastOptions(ctx)
		if err != nil {
			return err
		}
		changed, forecast = slices.DeleteFunc(last, func(option string) bool { return slices.Contains(m.opts, option) }), ")changed"
	}
	if len(changed) == 0 {
		return nil
	}
	for i, option := range changed {
		if key, _, _ := strings.Cut(option, "="); among(key, secretKeys) {
			changed[i] = key
		}
	}
	if m.env.Test {
		m.foresee("Remount would be forced because options (" + strings.Join(changed, ",") + forecast)
		m.finished = true
		return nil
	}
	return m.remount(ctx, strings.Join(changed, ","))
}

func (m *mounter) lastOptions(ctx context.Context) ([]string, error) {
	cached, err := systool.CallDict(ctx, m.env, "mount.read_mount_cache", m.point)
	return value.Strings(cached.Get("opts")), err
}

func (m *mounter) rememberOptions(ctx context.Context) error {
	if m.env.Test || !m.Mount {
		return nil
	}
	if last, err := m.lastOptions(ctx); err != nil || slices.Equal(last, m.opts) {
		return err
	}
	return attempt(ctx, m.env, "mount.write_mount_cache", m.point, m.Device, m.Mkmnt, m.Fstype, m.opts)
}

// lackingOptions returns the wanted options that the kernel would show, and does not.
func (m *mounter) lackingOptions(ctx context.Context) []string {
	shown := shownOptions(m.current())
	// A tmpfs respells most options, and hides those that are its defaults.
	sized := slices.ContainsFunc(shown, func(option string) bool { return inKilobytes(option) != "" })
	var lacking []string
	for _, option := range m.opts {
		option = m.asShown(ctx, option)
		comparable := !sized || inKilobytes(option) != "" || among(option, "ro rw nodev noexec nosuid noatime")
		if comparable && !m.isInvisible(option) && !slices.Contains(shown, option) {
			lacking = append(lacking, option)
		}
	}
	slices.Sort(lacking)
	return lacking
}

func (m *mounter) isInvisible(option string) bool {
	key, _, _ := strings.Cut(option, "=")
	ignoredKeys := value.Strings(m.IgnoreFsKeys.Get(m.Fstype))
	if m.Fstype == "ramfs" && !m.IgnoreFsKeys.Has("ramfs") {
		ignoredKeys = []string{"size"}
	}
	return among(option, invisibleOptions) || among(key, invisibleKeys) || strings.HasPrefix(strings.ToLower(key), "x-") ||
		slices.Contains(slices.Concat(m.InvisibleOptions, systool.MountOptions(m.HiddenOpts)), option) ||
		slices.Contains(slices.Concat(m.InvisibleKeys, ignoredKeys), key)
}

// asShown spells an option as the kernel does.
func (m *mounter) asShown(ctx context.Context, option string) string {
	if m.TranslateOptions.Has(option) {
		option = m.TranslateOptions.GetStr(option)
	} else if option == "tcp" || option == "udp" {
		option = "proto=" + option
	}
	key, text, hasValue := strings.Cut(option, "=")
	id, known := 0, false
	switch {
	case !hasValue:
	case inKilobytes(option) != "":
		return inKilobytes(option)
	case key == "user" && m.Fstype == "cifs":
		return "username=" + text
	case key == "uid":
		id, known = m.env.Accounts.UID(ctx, text)
	case key == "gid":
		id, known = m.env.Accounts.GID(ctx, text)
	}
	if known {
		return key + "=" + strconv.Itoa(id)
	}
	return option
}

// inKilobytes turns size=2m into size=2048k, in whole pages. Any other option gives "".
func inKilobytes(option string) string {
	size, ok := strings.CutPrefix(option, "size=")
	if !ok || size == "" {
		return ""
	}
	unit := strings.Index("kmg", strings.ToLower(size[len(size)-1:]))
	count, err := strconv.ParseInt(size[:len(size)-1], 10, 32)
	if unit < 0 || err != nil {
		return ""
	}
	page := int64(os.Getpagesize() / 1024)
	return "size=" + strconv.FormatInt((count<<(10*unit)+page-1)/page*page, 10) + "k"
}
