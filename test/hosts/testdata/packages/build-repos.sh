# Fills /srv/repos with small signed apt and dnf repositories. It runs in the dnf test host, which has both toolsets.
cd /srv/repos
gpg --batch --quiet --passphrase '' --quick-generate-key 'Test Packages <packages@example.org>' rsa2048 sign never
gpg --export >key.gpg
gpg --export --armor >key.asc
gpg --with-colons --list-keys | awk -F: '$1 == "fpr" { print $10 }' >fingerprint

# deb POOL NAME VERSION [CONTROL-LINE [POSTINST]]
deb() {
	tree=$(mktemp -d)
	mkdir -p "apt/pool/$1" "$tree/DEBIAN" "$tree/etc" "$tree/usr/share/$2"
	chmod 755 "$tree"
	echo "$3" | tee "$tree/usr/share/$2/version" >"$tree/etc/$2.conf"
	echo "/etc/$2.conf" >"$tree/DEBIAN/conffiles"
	printf 'Package: %s\nVersion: %s\nArchitecture: all\nSection: misc\nMaintainer: Test <packages@example.org>\n' "$2" "$3" \
		>"$tree/DEBIAN/control"
	printf '%s\nDescription: test package\n It does nothing.\n' "${4:-Priority: optional}" >>"$tree/DEBIAN/control"
	printf '#!/bin/sh\n%s\n' "${5:-}" >"$tree/DEBIAN/postinst"
	chmod 755 "$tree/DEBIAN/postinst"
	dpkg-deb --build -Zgzip "$tree" "apt/pool/$1" >/dev/null
}

# suite NAME [OPTION...] indexes and signs the pool of that name.
suite() (
	name=$1
	shift
	cd apt
	for component in main extra; do
		mkdir -p "dists/$name/$component/binary-all" "pool/$name/$component"
		apt-ftparchive packages "pool/$name/$component" >"dists/$name/$component/binary-all/Packages"
	done
	apt-ftparchive -o "APT::FTPArchive::Release::Suite=$name" -o 'APT::FTPArchive::Release::Components=main extra' \
		-o APT::FTPArchive::Release::Architectures=all "$@" release "dists/$name" >/tmp/Release
	gpg --batch --clearsign --output "dists/$name/InRelease" /tmp/Release
)

for version in 1.0-1 1.5-1 2.0-1; do deb stable/main demo $version 'Depends: demo-lib'; done
deb stable/main demo-lib 1.0-1
deb stable/main tool 1:3.0-1
deb stable/main tool 1:3.1-1 'Recommends: demo-lib'
deb stable/main broken 1.0-1 '' 'echo this script fails >&2; exit 1'
deb stable/main witness 1.0-1 '' 'cat /proc/self/cgroup >/witness; echo "$DEBIAN_FRONTEND $GREETING" >>/witness'
deb stable/extra bonus 1.0-1
deb next/main demo 3.0-1
suite stable
suite next -o APT::FTPArchive::Release::NotAutomatic=yes

# rpm_package REPO NAME VERSION [HEADER-LINE [POST]]
rpm_package() {
	cat >/tmp/package.spec <<-END
		Name: $2
		Version: $3
		Release: 1
		Summary: Test package
		License: MIT
		BuildArch: noarch
		${4:-}
		%description
		It does nothing.
		%install
		mkdir -p %{buildroot}/etc %{buildroot}/usr/share/$2
		echo $3 | tee %{buildroot}/usr/share/$2/version >%{buildroot}/etc/$2.conf
		%post
		${5:-:}
		%files
		%config(noreplace) /etc/$2.conf
		/usr/share/$2
	END
	rpmbuild --quiet -bb -D "_rpmdir $PWD/dnf/$1" -D '__os_install_post %{nil}' /tmp/package.spec 2>/dev/null
}

for version in 1.0 1.5 2.0; do rpm_package main demo $version 'Requires: demo-lib'; done
rpm_package main demo-lib 1.0
rpm_package main tool 3.0 'Epoch: 1'
rpm_package main tool 3.1 'Epoch: 1'
rpm_package main witness 1.0 '' 'cat /proc/self/cgroup >/witness'
rpm_package main python3-dnf-plugin-versionlock 1.0 # Salt looks for the name; the plugin itself is Debian's.
rpm_package next demo 3.0
cat >/tmp/groups.xml <<-END
	<comps><group>
	<id>kit</id><name>Test Kit</name><description>A few packages.</description><uservisible>true</uservisible>
	<packagelist>
	<packagereq type="mandatory">demo-lib</packagereq><packagereq type="default">tool</packagereq>
	<packagereq type="default">witness</packagereq><packagereq type="optional">demo</packagereq>
	</packagelist></group></comps>
END
rpmsign --addsign -D '_gpg_name packages@example.org' -D '__gpg /usr/bin/gpg' dnf/*/noarch/*.rpm >/dev/null
createrepo_c --quiet --groupfile /tmp/groups.xml dnf/main
createrepo_c --quiet dnf/next

# A case copies one of these into place.
for name in stable next; do
	echo "deb [signed-by=/srv/repos/key.gpg] file:/srv/repos/apt $name main"
done >test.list
for repo in main:1 next:0; do
	printf '[test-%s]\nname=Test\nbaseurl=file:///srv/repos/dnf/%s\nenabled=%s\ngpgcheck=1\ngpgkey=file:///srv/repos/key.asc\n' \
		${repo%:*} ${repo%:*} ${repo#*:}
done >test.repo
chmod -R a+rX .
