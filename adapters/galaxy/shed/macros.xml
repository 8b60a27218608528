<?xml version="1.0" encoding="UTF-8"?>
<macros>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <xml name="requirements">
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">elute</requirement>
        </requirements>
    </xml>
    <xml name="method_form">
        <section name="described" title="Method" expanded="true" help="What is left empty is assumed, and the job's messages say how.">
            <param name="mode" type="select" optional="true" label="Mode">
                <option value="RP">Reversed phase</option>
                <option value="HILIC">HILIC</option>
            </param>
            <section name="column" title="Column" expanded="true">
                <param name="name" type="text" optional="true" label="Name" help="Such as Waters ACQUITY UPLC BEH C18.">
                    <sanitizer sanitize="false" />
                </param>
                <param name="length" type="float" min="0" optional="true" label="Length (mm)" />
                <param name="diameter" type="float" min="0" optional="true" label="Inner diameter (mm)" />
                <param name="particle_size" type="float" min="0" optional="true" label="Particle size (µm)" />
                <param name="temperature" type="float" min="0" optional="true" label="Temperature (°C)" />
                <param name="flowrate" type="float" min="0" optional="true" label="Flow (mL/min)" />
            </section>
            <section name="eluent_a" title="Eluent A" expanded="true">
                <repeat name="solvents" title="Solvent" min="1">
                    <param name="solvent" type="select" label="Solvent">
                        <option value="h2o" selected="true">water</option>
                        <option value="meoh">methanol</option>
                        <option value="acn">acetonitrile</option>
                        <option value="iproh">isopropanol</option>
                        <option value="acetone">acetone</option>
                        <option value="etoh">ethanol</option>
                        <option value="hex">hexane</option>
                        <option value="hept">heptane</option>
                        <option value="chcl3">chloroform</option>
                        <option value="ch2cl2">dichloromethane</option>
                    </param>
                    <param name="percent" type="float" value="100" min="0" max="100" label="Share (%)" />
                </repeat>
                <repeat name="additives" title="Additive">
                    <param name="additive" type="select" label="Additive">
                        <option value="formic">formic acid</option>
                        <option value="acetic">acetic acid</option>
                        <option value="trifluoroacetic">trifluoroacetic acid</option>
                        <option value="difluoroacetic">difluoroacetic acid</option>
                        <option value="heptafluorobutyric">heptafluorobutyric acid</option>
                        <option value="phosphor">phosphoric acid</option>
                        <option value="medronic">medronic acid</option>
                        <option value="nh4ac">ammonium acetate</option>
                        <option value="nh4form">ammonium formate</option>
                        <option value="nh4carb">ammonium carbonate</option>
                        <option value="nh4bicarb">ammonium bicarbonate</option>
                        <option value="nh4f">ammonium fluoride</option>
                        <option value="nh4oh">ammonium hydroxide</option>
                        <option value="trieth">triethylamine</option>
                        <option value="triprop">tripropylamine</option>
                        <option value="tribut">tributylamine</option>
                        <option value="nndimethylhex">n,n-dimethylhexylamine</option>
                    </param>
                    <param name="amount" type="float" value="0.1" min="0" label="Amount" />
                    <param name="unit" type="select" label="Unit">
                        <option value="percent">%</option>
                        <option value="mM">mM</option>
                    </param>
                </repeat>
                <param name="ph" type="float" min="0" max="14" optional="true" label="pH, if it was measured" />
            </section>
            <section name="eluent_b" title="Eluent B" expanded="true">
                <repeat name="solvents" title="Solvent" min="1">
                    <param name="solvent" type="select" label="Solvent">
                        <option value="h2o">water</option>
                        <option value="meoh">methanol</option>
                        <option value="acn" selected="true">acetonitrile</option>
                        <option value="iproh">isopropanol</option>
                        <option value="acetone">acetone</option>
                        <option value="etoh">ethanol</option>
                        <option value="hex">hexane</option>
                        <option value="hept">heptane</option>
                        <option value="chcl3">chloroform</option>
                        <option value="ch2cl2">dichloromethane</option>
                    </param>
                    <param name="percent" type="float" value="100" min="0" max="100" label="Share (%)" />
                </repeat>
                <repeat name="additives" title="Additive">
                    <param name="additive" type="select" label="Additive">
                        <option value="formic">formic acid</option>
                        <option value="acetic">acetic acid</option>
                        <option value="trifluoroacetic">trifluoroacetic acid</option>
                        <option value="difluoroacetic">difluoroacetic acid</option>
                        <option value="heptafluorobutyric">heptafluorobutyric acid</option>
                        <option value="phosphor">phosphoric acid</option>
                        <option value="medronic">medronic acid</option>
                        <option value="nh4ac">ammonium acetate</option>
                        <option value="nh4form">ammonium formate</option>
                        <option value="nh4carb">ammonium carbonate</option>
                        <option value="nh4bicarb">ammonium bicarbonate</option>
                        <option value="nh4f">ammonium fluoride</option>
                        <option value="nh4oh">ammonium hydroxide</option>
                        <option value="trieth">triethylamine</option>
                        <option value="triprop">tripropylamine</option>
                        <option value="tribut">tributylamine</option>
                        <option value="nndimethylhex">n,n-dimethylhexylamine</option>
                    </param>
                    <param name="amount" type="float" value="0.1" min="0" label="Amount" />
                    <param name="unit" type="select" label="Unit">
                        <option value="percent">%</option>
                        <option value="mM">mM</option>
                    </param>
                </repeat>
                <param name="ph" type="float" min="0" max="14" optional="true" label="pH, if it was measured" />
            </section>
            <repeat name="lines" title="Line of the gradient">
                <param name="minutes" type="float" value="0" min="0" label="Time (min)" />
                <param name="percent_b" type="float" value="5" min="0" max="100" label="Eluent B (%)" />
            </repeat>
        </section>
    </xml>
    <xml name="citations">
        <citations>
            <citation type="doi">10.26434/chemrxiv-2024-wd5j8-v3</citation>
            <citation type="doi">10.48550/arXiv.2301.11419</citation>
        </citations>
    </xml>
</macros>
