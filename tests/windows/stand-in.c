// Does to the .exe what other programs on Windows do. The variable LINE is the command line, since Wine would quote
// an argument anew.
//
//   run          starts it as it is, as PowerShell 5.1 does
//   host         starts it as Chrome starts a native host, and joins its pipes to our own input and output
//   job FLAGS    starts it in a job with those limits, and ends the job afterwards, as an agent does
//   pipe NAME    keeps a pipe that belongs to the administrators, until our input ends
//   otherwise    is a managed browser, which refuses the extension with the method that it was sent

#include <windows.h>
#include <sddl.h>
#include <stdio.h>

static wchar_t line[8192];

static PROCESS_INFORMATION start(wchar_t *command, DWORD flags) {
  STARTUPINFOW startup = {.cb = sizeof startup};
  PROCESS_INFORMATION process;
  if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &process)) ExitProcess(101);
  return process;
}

static int status_of(PROCESS_INFORMATION process) {
  DWORD status = 102;
  if (WaitForSingleObject(process.hProcess, 120000) == WAIT_OBJECT_0) GetExitCodeProcess(process.hProcess, &status);
  return status;
}

static void carry(HANDLE from, HANDLE to) {
  char buffer[65536];
  DWORD size;
  while (ReadFile(from, buffer, sizeof buffer, &size, NULL) && size && WriteFile(to, buffer, size, &size, NULL)) {}
}

static DWORD WINAPI feed(HANDLE pipe) {
  ConnectNamedPipe(pipe, NULL);
  carry(GetStdHandle(STD_INPUT_HANDLE), pipe);
  return CloseHandle(pipe);
}

// As in Chromium's launch_context_win.cc.
static int host(void) {
  wchar_t in[64], out[64], command[9000];
  swprintf(in, 64, L"\\\\.\\pipe\\chrome.nativeMessaging.in.%lx", GetCurrentProcessId());
  swprintf(out, 64, L"\\\\.\\pipe\\chrome.nativeMessaging.out.%lx", GetCurrentProcessId());
  HANDLE to_host = CreateNamedPipeW(in, PIPE_ACCESS_OUTBOUND, PIPE_TYPE_BYTE, 1, 0, 0, 5000, NULL);
  HANDLE from_host = CreateNamedPipeW(out, PIPE_ACCESS_INBOUND, PIPE_TYPE_BYTE, 1, 0, 0, 5000, NULL);
  swprintf(command, 9000, L"cmd.exe /d /s /c \"%ls\" < %ls > %ls", line, in, out);
  PROCESS_INFORMATION process = start(command, 0);
  CreateThread(NULL, 0, feed, to_host, 0, NULL);
  ConnectNamedPipe(from_host, NULL);
  carry(from_host, GetStdHandle(STD_OUTPUT_HANDLE));
  return status_of(process);
}

static int job(DWORD flags) {
  HANDLE job = CreateJobObjectW(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  PROCESS_INFORMATION process = start(line, CREATE_SUSPENDED);
  if (!AssignProcessToJobObject(job, process.hProcess)) return 103;
  ResumeThread(process.hThread);
  int status = status_of(process);
  TerminateJobObject(job, 1);
  return status;
}

static int keep_pipe(char *name) {
  SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
  ConvertStringSecurityDescriptorToSecurityDescriptorA("O:BAD:(A;;GA;;;WD)", 1, &security.lpSecurityDescriptor, NULL);
  if (CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX, 0, 1, 4096, 4096, 0, &security) == INVALID_HANDLE_VALUE) return 104;
  puts("ready");
  fflush(stdout);
  getchar();
  return 0;
}

static int browser(void) {
  char *flag = strstr(GetCommandLineA(), "--remote-debugging-io-pipes="), command[4096] = "", method[64], answer[256];
  unsigned long long in, out;
  DWORD size;
  int id;
  if (!flag || sscanf(strchr(flag, '='), "=%llu,%llu", &in, &out) != 2) return 105;
  fputs(GetCommandLineA(), stderr);
  fflush(stderr);
  ReadFile((HANDLE)in, command, sizeof command - 1, &size, NULL);
  if (sscanf(command, "{\"id\":%d,\"method\":\"%63[^\"]", &id, method) != 2) return 106;
  size = sprintf(answer, "{\"id\":%d,\"error\":{\"message\":\"the stand-in got %s\"}}", id, method) + 1;
  WriteFile((HANDLE)out, answer, size, &size, NULL);
  return !ReadFile((HANDLE)in, command, sizeof command, &size, NULL);
}

int main(int count, char **words) {
  GetEnvironmentVariableW(L"LINE", line, 8192);
  if (count == 2 && !strcmp(words[1], "run")) return status_of(start(line, 0));
  if (count == 2 && !strcmp(words[1], "host")) return host();
  if (count == 3 && !strcmp(words[1], "job")) return job(atoi(words[2]));
  if (count == 3 && !strcmp(words[1], "pipe")) return keep_pipe(words[2]);
  return browser();
}
