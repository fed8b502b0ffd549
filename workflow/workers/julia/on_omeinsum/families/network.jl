using OMEinsum: DynamicEinCode, DynamicNestedEinsum

labels(term) = Int[Int(char) for char in reverse(term)]

"The needed labels in the order in which a product leaves them: free ones, then the batch."
function kept(terms, needed)
    found = intersect(reduce(vcat, terms), needed)
    sort(found; by=label -> all(term -> label in term, terms), alg=MergeSort)
end

"A step names some of the operands left, and its result goes last."
function tree(subscripts, path)
    inputs, output = split(subscripts, "->")
    terms = map(labels, split(inputs, ','))
    nodes = DynamicNestedEinsum{Int}[DynamicNestedEinsum{Int}(at) for at in eachindex(terms)]
    for step in (isempty(path) ? ((0,),) : path)
        places = sort([place + 1 for place in step])
        children, operands = nodes[places], terms[places]
        deleteat!(nodes, places)
        deleteat!(terms, places)
        result = labels(output)
        isempty(terms) || (result = kept(operands, reduce(vcat, terms; init=result)))
        push!(nodes, DynamicNestedEinsum(children, DynamicEinCode(operands, result)))
        push!(terms, result)
    end
    only(nodes)
end

# In a vector, hundreds of operands do not each become part of a type.
function contract(operands...; subscripts, path)
    Case((code, arrays) -> code(arrays...), tree(subscripts, path), Any[operands...])
end

const OPERATIONS = ("contract" => Prepared(contract; reversed=true),)
