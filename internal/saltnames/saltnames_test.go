package saltnames

import "testing"

func TestFind(t *testing.T) {
	for _, c := range []struct {
		kind, name string
		want       Place
	}{
		{"modules", "lvm.pvdisplay", Current}, // the file is linux_lvm.py
		{"modules", "cmd.run", Current},
		{"modules", "archive.zip", Current},  // the function is zip_
		{"modules", "pillar.data", Current},  // made by alias_function
		{"states", "pkg.installed", Current}, // Windows has it too
		{"states", "mysql_user.present", Dropped},
		{"modules", "reg.read_value", Windows},
		{"renderers", "toml.render", Current},
		{"states", "file.manged", Nowhere},
		{"states", "lvm.pvdisplay", Nowhere},
		{"modules", "cmd", Nowhere},
	} {
		if got := Find(c.kind, c.name); got != c.want {
			t.Errorf("Find(%s, %s) = %q, want %q", c.kind, c.name, got, c.want)
		}
	}
}
