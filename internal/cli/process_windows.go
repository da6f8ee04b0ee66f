package cli

// keepDescriptors does nothing on Windows, where a command inherits only the handles that it is given.
func keepDescriptors() {}

// leaveCaller does nothing on Windows, where Salt has no --daemon.
func leaveCaller() {}
