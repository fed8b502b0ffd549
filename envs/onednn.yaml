# Written by lock.py.
linux-64:
- _openmp_mutex ==4.5[sha256=1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9]
- libgcc ==16.2.0[sha256=e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea]
- libgomp ==16.2.0[sha256=92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758]
- libstdcxx ==16.2.0[sha256=fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745]
- onednn ==3.13.4[sha256=9fd0ca36c2983d40bc07b14eecfaca6f9fafdf078f0ef5c45f6491d2cf1140d7]
linux-aarch64:
- onednn ==3.13.4 omp*
osx-64:
- onednn ==3.13.4 omp*
osx-arm64:
- onednn ==3.13.4 omp*
