"As much of JSON as the protocol needs. An array is read as a tuple, and an object as a Dict."
module Json

Main.@interpreted

const TOKEN = r"\"(?:[^\"\\]++|\\.)*+\"|[][{}:,]|[^][{}:,\"\s]+"
const ESCAPE = r"(?:\\u[0-9a-fA-F]{4})+|\\."

function decode(text)
    tokens = String[]
    for found in eachmatch(TOKEN, text)
        push!(tokens, found.match)
    end
    value = take_value!(tokens)
    isempty(tokens) || error("text follows the JSON value")
    value
end

function take_value!(tokens)
    token = popfirst!(tokens)
    token == "[" && return (take_items!(tokens, "]")...,)
    if token == "{"
        items, object = take_items!(tokens, "}"), Dict{String,Any}()
        while !isempty(items)
            key = popfirst!(items)
            object[key] = popfirst!(items)
        end
        return object
    end
    startswith(token, '"') && return unquoted(token)
    token == "null" && return nothing
    (token == "true" || token == "false") && return token == "true"
    whole = tryparse(Int, token)
    whole === nothing ? parse(Float64, token) : whole
end

function take_items!(tokens, closer)
    items = Any[]
    while first(tokens) != closer
        separator = first(tokens) == "," || first(tokens) == ":"
        separator ? popfirst!(tokens) : push!(items, take_value!(tokens))
    end
    popfirst!(tokens)
    items
end

function unquoted(token)
    text = String(chop(token; head=1, tail=1))
    occursin('\\', text) ? replace(text, ESCAPE => unescaped) : text
end

function unescaped(escape)
    escape == "\\/" && return "/"
    startswith(escape, "\\u") || return unescape_string(escape)
    # A run is decoded at once, since one character may take two UTF-16 units.
    transcode(String, parse.(UInt16, split(escape, "\\u"; keepempty=false); base=16))
end

encode(value::Integer) = string(value)
encode(text::AbstractString) = "\"$(join(Any[escaped(char) for char in text]))\""
encode(items::Union{Tuple,Vector}) = "[$(join(Any[encode(item) for item in items], ','))]"

function encode(object::NamedTuple)
    "{$(join(Any["\"$key\":$(encode(object[key]))" for key in keys(object)], ','))}"
end

function escaped(char)
    isvalid(char) || return "?"
    plain = char >= ' ' && char != '"' && char != '\\'
    plain ? char : "\\u" * string(UInt32(char); base=16, pad=4)
end

end
