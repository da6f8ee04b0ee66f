package host

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// FollowLinks returns where a chain of links ends, which need not exist. For root it refuses a link that a user may
// have planted, unless it leads to that user's own file, or to a new one in that user's own folder.
func FollowLinks(path string) (string, error) {
	const maxLinks = 40 // as in Linux
	var links []string
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			return path, checkPlanted(links, path)
		}
		if !filepath.IsAbs(next) {
			next = folderOf(path) + next
		}
		links, path = append(links, path), next
	}
	return "", syscall.ELOOP
}

func checkPlanted(links []string, end string) error {
	for _, link := range links {
		user, planted := planter(link)
		if !planted {
			continue
		}
		owner, err := Owner(end, false)
		if err != nil {
			owner, err = Owner(folderOf(end), true)
		}
		if err != nil || owner.UID != user {
			return fmt.Errorf("the symlink %s leads to something that its owner does not own", link)
		}
	}
	return nil
}

// planter returns the owner of a link, unless root must have made it: it is root's, or only root can write its folder.
func planter(link string) (uid int, planted bool) {
	owner, err := Owner(link, false)
	if os.Geteuid() != 0 || err != nil || owner.UID == 0 {
		return 0, false
	}
	folder, err := os.Stat(folderOf(link))
	return owner.UID, err != nil || OwnerOf(folder).UID != 0 || folder.Mode()&0o022 != 0
}
