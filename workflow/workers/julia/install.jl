# `julia install.jl registry|packages`: the two steps that fill the depot for the active project.

using Pkg

try
    if only(ARGS) == "registry"
        # A registry from an earlier attempt may be older than the versions that are wanted now.
        isempty(Pkg.Registry.reachable_registries()) ? Pkg.Registry.add() : Pkg.Registry.update()
    else
        Pkg.instantiate()
        Pkg.precompile(; strict=true)
    end
catch failure
    # Julia's own report would bury the cause under some seventy lines of its stack.
    println(stderr, "ERROR: ", sprint(showerror, failure))
    exit(1)
end
