# Puts Tabwarden in %LOCALAPPDATA%\Programs\Tabwarden, and runs `tabwarden install` with this script's arguments.
# It takes the archive that lies beside it, or else downloads it. TABWARDEN_DOWNLOADS names another address.

# A block, so that under Invoke-Expression it leaves nothing in the caller's session.
& {
    $ErrorActionPreference = 'Stop'
    # The progress bar of Windows PowerShell slows a download many times over.
    $ProgressPreference = 'SilentlyContinue'
    $downloads = if ($env:TABWARDEN_DOWNLOADS) { $env:TABWARDEN_DOWNLOADS } else { '@DOWNLOADS@' }
    $processor = if ('ARM64' -in $env:PROCESSOR_ARCHITECTURE, $env:PROCESSOR_ARCHITEW6432) { 'arm64' } else { 'x64' }
    $name = "tabwarden-@VERSION@-win32-$processor"
    $folder = Join-Path $env:LOCALAPPDATA 'Programs/Tabwarden'
    $program = Join-Path $folder 'tabwarden.exe'
    $stage = Join-Path ([IO.Path]::GetTempPath()) "tabwarden-$([guid]::NewGuid())"
    New-Item -ItemType Directory -Force $stage, $folder | Out-Null
    try {
        $from = $PSScriptRoot
        if (-not $from -or -not (Test-Path -LiteralPath "$from/$name.zip")) {
            if (-not $downloads) { throw "$name.zip is not beside this script." }
            foreach ($file in 'SHA256SUMS', "$name.zip") {
                Invoke-WebRequest -UseBasicParsing "$downloads/$file" -OutFile "$stage/$file"
            }
            $from = $stage
        }
        $digest = (Get-FileHash -Algorithm SHA256 -LiteralPath "$from/$name.zip").Hash
        if ("$digest  $name.zip" -notin ((Get-Content -LiteralPath "$from/SHA256SUMS") -replace ' \*', '  ')) {
            throw "$name.zip doesn't match SHA256SUMS. Nothing was installed."
        }
        Expand-Archive -LiteralPath "$from/$name.zip" -DestinationPath $stage
        # Windows won't replace a program that is running, but lets it be renamed.
        if (Test-Path -LiteralPath $program) { Move-Item -LiteralPath $program "$program.$([guid]::NewGuid()).old" }
        Move-Item -LiteralPath "$stage/$name/tabwarden.exe" $program
        Get-ChildItem -LiteralPath $folder -Filter *.old | Remove-Item -ErrorAction SilentlyContinue
    } finally {
        Remove-Item -LiteralPath $stage -Recurse -Force
    }
    Write-Host "Installed $program"
    # PowerShell reads `--add-to codex,gemini` as a list.
    $arguments = @($args | ForEach-Object { $_ -join ',' })
    & $program install @arguments
    if ($LASTEXITCODE) { throw "tabwarden install ended with status $LASTEXITCODE." }
} @args
