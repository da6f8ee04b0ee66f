# scripts/package runs nfpm on this in a folder that holds the binary and the compressed man pages.
name: pinch
version: ${VERSION}
version_schema: none
arch: ${ARCH}
section: admin
maintainer: The Pinch maintainers
description: |-
  A Salt minion in one binary
  Pinch replaces salt-minion and salt-call, and keeps their config and keys.
license: Apache-2.0
conflicts: [salt-minion]

contents:
  - {src: pinch, dst: /usr/bin/pinch, file_info: {mode: 0755}}
  - {src: pinch, dst: /usr/bin/salt-minion, type: symlink}
  - {src: pinch, dst: /usr/bin/salt-call, type: symlink}
  - {src: man/*.1.gz, dst: /usr/share/man/man1/, file_info: {mode: 0644}}
  - {src: logrotate, dst: /usr/share/pinch/logrotate, file_info: {mode: 0644}}
  - {src: prometheus/alerts.yml, dst: /usr/share/pinch/alerts.yml, file_info: {mode: 0644}}
  - {src: LICENSE, dst: /usr/share/doc/pinch/copyright, file_info: {mode: 0644}}
  - {src: salt-minion.service, dst: /lib/systemd/system/salt-minion.service, packager: deb, file_info: {mode: 0644}}
  - {src: salt-minion.service, dst: /usr/lib/systemd/system/salt-minion.service, packager: rpm, file_info: {mode: 0644}}

scripts:
  preinstall: scripts/before-install
  preremove: scripts/before-remove
  postremove: scripts/after-remove
rpm:
  scripts:
    # rpm erases the Python minion after it has installed us, so only now is its unit ours to start.
    posttrans: scripts/after-install
overrides:
  deb:
    replaces: [salt-minion]
    scripts:
      postinstall: scripts/after-install
