# Written by lock.py.
linux-64:
- _openmp_mutex ==4.5[sha256=1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9]
- actionlint ==1.7.12[sha256=1fff5ee0d83045ef90104ca83f52b4c44feb4ab2036fc7903fe9733f50721209]
- libgcc ==16.2.0[sha256=e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea]
- libgomp ==16.2.0[sha256=92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758]
linux-aarch64:
- actionlint ==1.7.12
osx-64:
- actionlint ==1.7.12
osx-arm64:
- actionlint ==1.7.12
