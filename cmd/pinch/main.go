// Command pinch is a Salt minion. It acts as salt-minion or salt-call when it is started under that name.
package main

import (
	"os"

	"pinch/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
