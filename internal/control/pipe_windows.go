package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/host"
	"pinch/internal/msgpack"
	"pinch/internal/stored"
	"pinch/internal/value"
)

// addressName is the file that names the daemon's pipe and process. Any user may create a pipe of any name, so ours
// cannot be guessed beforehand, and a sender checks who is behind it.
const addressName = "control.pipe"

// connection carries one message each way, after its length, since half of a pipe cannot be closed.
type connection struct{ *os.File }

func (c connection) send(message []byte) error {
	_, err := c.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...))
	return err
}

func (c connection) read() ([]byte, error) {
	var length uint32
	if err := binary.Read(c, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(c, int64(length)))
}

func readAddress(dir string) (pipe string, daemon host.Process, err error) {
	fields, err := stored.Read(filepath.Join(dir, addressName), version)
	if err != nil {
		return "", daemon, err
	}
	pid, _ := value.AsInt(fields.Get("pid"))
	return fields.GetStr("pipe"), host.Process{PID: int(pid), Start: fields.GetStr("started")}, nil
}

func dial(ctx context.Context, dir string) (connection, error) {
	name, daemon, err := readAddress(dir)
	if err != nil {
		return connection{}, err
	}
	// Anonymous, so that whoever is behind the name cannot act as us.
	const flags = windows.FILE_FLAG_OVERLAPPED | windows.SECURITY_SQOS_PRESENT | windows.SECURITY_ANONYMOUS
	for ctx.Err() == nil && daemon.Alive() {
		pipe, err := windows.CreateFile(windows.StringToUTF16Ptr(name), windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, flags, 0)
		if errors.Is(err, windows.ERROR_PIPE_BUSY) {
			time.Sleep(5 * time.Millisecond)
			continue
		} else if err != nil {
			return connection{}, err
		}
		var server uint32
		if err := windows.GetNamedPipeServerProcessId(pipe, &server); err != nil || int(server) != daemon.PID {
			return connection{}, errors.Join(errors.New("its pipe belongs to another process"), err, windows.CloseHandle(pipe))
		}
		return connection{os.NewFile(uintptr(pipe), name)}, nil
	}
	return connection{}, cmp.Or(ctx.Err(), errors.New("its process has ended"))
}

// listener always holds an instance of the pipe that no sender has yet, so that the name stays ours.
type listener struct {
	name string
	next windows.Handle
}

func listen(ctx context.Context, dir string) (accept func() (connection, error), err error) {
	l := &listener{name: `\\.\pipe\pinch-` + rand.Text()}
	if l.next, err = l.newInstance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE); err != nil {
		return nil, err
	}
	self := host.ThisProcess()
	packed, err := msgpack.Marshal(value.DictOf("version", version, "pipe", l.name, "pid", self.PID, "started", self.Start))
	if err == nil {
		err = host.WriteFile(filepath.Join(dir, addressName), packed, host.WriteOptions{Fresh: true, NoSync: true})
	}
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(l.next))
	}
	accepted := make(chan connection)
	go l.run(ctx, accepted)
	return func() (connection, error) {
		select {
		case conn := <-accepted:
			return conn, nil
		case <-ctx.Done():
			return connection{}, ctx.Err()
		}
	}, nil
}

func (l *listener) newInstance(flags uint32) (windows.Handle, error) {
	attributes, err := host.PrivateAttributes()
	if err != nil {
		return 0, err
	}
	const bufferSize = 64 << 10
	return windows.CreateNamedPipe(windows.StringToUTF16Ptr(l.name), windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED|flags,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, bufferSize, bufferSize, 0, attributes)
}

func (l *listener) run(ctx context.Context, accepted chan<- connection) {
	defer func() { _ = windows.CloseHandle(l.next) }()
	for ctx.Err() == nil {
		pipe := l.next
		err := awaitSender(ctx, pipe)
		var next windows.Handle
		if err == nil {
			next, err = l.newInstance(0)
		}
		if err != nil {
			_ = windows.DisconnectNamedPipe(pipe) // so that it can wait again
			time.Sleep(10 * time.Millisecond)
			continue
		}
		l.next = next
		conn := connection{os.NewFile(uintptr(pipe), l.name)}
		select {
		case accepted <- conn:
		case <-ctx.Done():
			conn.Close()
		}
	}
}

func awaitSender(ctx context.Context, pipe windows.Handle) error {
	event, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(event) }()
	wait := &windows.Overlapped{HEvent: event}
	// The system writes to it after the call has returned, so it must not move.
	var pinner runtime.Pinner
	pinner.Pin(wait)
	defer pinner.Unpin()

	switch err := windows.ConnectNamedPipe(pipe, wait); {
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED):
		return nil
	case !errors.Is(err, windows.ERROR_IO_PENDING):
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = windows.CancelIoEx(pipe, wait) })()
	var transferred uint32
	return windows.GetOverlappedResult(pipe, wait, &transferred, true)
}
