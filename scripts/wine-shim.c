// bcryptprimitives.dll for Wine 8, which lacks two things that Go counts on. Every Go program loads it at start.
#include <windows.h>
#include <winternl.h>

BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, (ULONG)size); }

// os.RemoveAll falls back on an older call if Windows does not know the newer one, but Wine says so in other words.
static NTSTATUS NTAPI set_information(HANDLE file, PIO_STATUS_BLOCK io, PVOID data, ULONG size, FILE_INFORMATION_CLASS kind) {
	const NTSTATUS not_implemented = 0xC0000002, invalid_info_class = 0xC0000003;
	NTSTATUS status = NtSetInformationFile(file, io, data, size, kind);
	return status == not_implemented ? invalid_info_class : status;
}

static FARPROC WINAPI find_function(HMODULE library, LPCSTR name) {
	if (!IS_INTRESOURCE(name) && lstrcmpA(name, "NtSetInformationFile") == 0)
		return (FARPROC)set_information;
	return GetProcAddress(library, name);
}

// DllMain has the program look up its system calls through find_function.
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID reserved) {
	if (reason != DLL_PROCESS_ATTACH)
		return TRUE;
	BYTE *program = (BYTE *)GetModuleHandleA(NULL);
	IMAGE_NT_HEADERS *headers = (void *)(program + ((IMAGE_DOS_HEADER *)program)->e_lfanew);
	DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
	FARPROC original = GetProcAddress(GetModuleHandleA("kernel32.dll"), "GetProcAddress");
	for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(program + imports); imports && library->Name; library++) {
		for (FARPROC *slot = (void *)(program + library->FirstThunk); *slot; slot++) {
			DWORD protection;
			if (*slot == original && VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection)) {
				*slot = (FARPROC)find_function;
				VirtualProtect(slot, sizeof *slot, protection, &protection);
			}
		}
	}
	return TRUE;
}
