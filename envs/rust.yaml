# The Rust toolchain, from conda-forge, by platform. tenferro 0.9 needs 1.96.
# A package without a hash is pinned by its version alone.
linux-64:
  - "_openmp_mutex ==4.5[sha256=1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9]"
  - "binutils_impl_linux-64 ==2.46.1[sha256=98f9ddc6dc5d56a824b7eaea5bab6ad4bb47642288fc70d6b1b4024ac39d5595]"
  - "gcc_impl_linux-64 ==16.2.0[sha256=14acaa661e4c4ef6c65606612b8b08f8f079c6a9e6da3ffcb77056685c675651]"
  - "kernel-headers_linux-64 ==4.18.0[sha256=41557eeadf641de6aeae49486cef30d02a6912d8da98585d687894afd65b356a]"
  - "ld_impl_linux-64 ==2.46.1[sha256=901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28]"
  - "libgcc ==16.2.0[sha256=e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea]"
  - "libgcc-devel_linux-64 ==16.2.0[sha256=f1e7465f6b53f89b325e441c30ad7b19407b051eca556b6d0386ec05513b8e76]"
  - "libgomp ==16.2.0[sha256=92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758]"
  - "libsanitizer ==16.2.0[sha256=e383569c331239308a8663facb76208fc0e141131ff3d17c1c2e50f34716a5a9]"
  - "libstdcxx ==16.2.0[sha256=fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745]"
  - "libstdcxx-devel_linux-64 ==16.2.0[sha256=ebbad84bdebd8a9964020d74dcce0f211f1431878c66326f6115dcb59e4c3469]"
  - "libzlib ==1.3.2[sha256=eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736]"
  - "rust ==1.96.0[sha256=d084a53a1ce2cea8d6f9cf45108e516a629118dd3f8fb3113d87d1dcd3eea669]"
  - "rust-std-x86_64-unknown-linux-gnu ==1.96.0[sha256=e8c453fc331eedd6b7a02356d177802a2c03b0bc6490d86c0e63c15ef172d53f]"
  - "sysroot_linux-64 ==2.28[sha256=c47299fe37aebb0fcf674b3be588e67e4afb86225be4b0d452c7eb75c086b851]"
  - "tzdata ==2026c[sha256=b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8]"
  - "zstd ==1.5.7[sha256=47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60]"
linux-aarch64:
  - "rust ==1.96.0"
  - "rust-std-aarch64-unknown-linux-gnu ==1.96.0"
osx-arm64:
  - "rust ==1.96.0"
  - "rust-std-aarch64-apple-darwin ==1.96.0"
osx-64:
  - "rust ==1.96.0"
  - "rust-std-x86_64-apple-darwin ==1.96.0"
