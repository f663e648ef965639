@echo off
rem Culebra's command line on Windows, from a checkout: finds a JDK, builds when a source has changed, and runs the jar.
setlocal EnableExtensions DisableDelayedExpansion
set "root=%~dp0"

set "jdk="
if defined JAVA_HOME call :consider "%JAVA_HOME:"=%"
for %%j in (javac.exe) do if not "%%~$PATH:j"=="" call :consider "%%~$PATH:j\..\.."
for %%v in (Java "Eclipse Adoptium" Microsoft Zulu "Amazon Corretto" BellSoft) do call :search "%ProgramFiles%\%%~v"
call :search "%USERPROFILE%\.jdks"
if not defined jdk (
  echo culebra: found no JDK 22 or later; install one, or set JAVA_HOME to where it is 1>&2
  exit /b 1
)

pushd "%root%"
set "version="
for /f "tokens=2,3 delims=<>" %%a in (pom.xml) do if not defined version if "%%a"=="version" set "version=%%b"
set "jar=target\culebra-%version%.jar"
rem A batch file cannot compare times, but xcopy lists the files that are newer than the copies made at the last build.
set "stale="
if not exist "%jar%" set "stale=1"
if not exist target\lib set "stale=1"
for /f "delims=" %%f in ('xcopy /d /l /s /y src\main target\built\') do if exist "%%f" set "stale=1"
for /f "delims=" %%f in ('xcopy /d /l /y pom.xml target\built\') do if exist "%%f" set "stale=1"
if defined stale call :build
popd
if defined stale exit /b 1

"%jdk%\bin\java.exe" --enable-native-access=ALL-UNNAMED -cp "%root%%jar%;%root%target\lib\*" dev.culebra.cli.Main %*
exit /b %errorlevel%

:search
for /d %%d in ("%~1\*") do call :consider "%%~d"
exit /b

:consider
if defined jdk exit /b
if not exist "%~1\bin\javac.exe" exit /b
if not exist "%~1\release" exit /b
set release="0"
for /f "usebackq tokens=1,2 delims==" %%a in ("%~1\release") do if "%%a"=="JAVA_VERSION" set release=%%b
for /f "delims=.-+" %%m in (%release%) do if %%m geq 22 set "jdk=%~f1"
exit /b

:build
set "maven="
for %%m in (mvn.cmd) do set "maven=%%~$PATH:m"
if not defined maven (
  echo culebra: the first run builds the library, which needs Maven on the PATH 1>&2
  exit /b
)
echo culebra: building with "%jdk%" 1>&2
set "JAVA_HOME=%jdk%"
call "%maven%" --quiet --batch-mode -Dmaven.test.skip=true package 1>&2 <nul
if errorlevel 1 (
  echo culebra: the build failed 1>&2
  exit /b
)
xcopy /d /q /s /y src\main target\built\ >nul
xcopy /d /q /y pom.xml target\built\ >nul
set "stale="
exit /b
