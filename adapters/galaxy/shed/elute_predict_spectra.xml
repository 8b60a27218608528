<?xml version="1.0" encoding="UTF-8"?>
<tool id="elute_predict_spectra" name="elute predict-spectra" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="23.0" license="MIT">
    <description>predict a library of fragment spectra, with retention times if a method is given</description>
    <macros>
        <import>macros.xml</import>
        <import>manual.xml</import>
    </macros>
    <expand macro="requirements" />
    <version_command>elute --version</version_command>
    <command detect_errors="exit_code">elute-galaxy run predict-spectra '$filled_form' --jobs "\${GALAXY_SLOTS:-1}"</command>
    <configfiles>
        <inputs name="filled_form" data_style="staging_path_and_source_path" />
    </configfiles>
    <inputs>
        <param name="structures" type="data" format="tabular,tsv,csv,xlsx,sdf,smi,inchi" label="Structures" help="A table with SMILES or InChI." />
        <repeat name="adduct" title="Adduct" help="Such as [M-H]-, for rows without their own. Repeat it for several.">
            <param name="value" type="text" label="Adduct" help="Such as [M-H]-, for rows without their own. Repeat it for several.">
                <sanitizer sanitize="false" />
            </param>
        </repeat>
        <repeat name="collision_energy" title="Collision energy" help="Such as 35 NCE, 20/40/60 eV (steps) or 30-50 eV (a ramp), for rows without their own. Repeat it for several.">
            <param name="value" type="text" label="Collision energy" help="Such as 35 NCE, 20/40/60 eV (steps) or 30-50 eV (a ramp), for rows without their own. Repeat it for several.">
                <sanitizer sanitize="false" />
            </param>
        </repeat>
        <param name="energy_unit" type="select" optional="true" label="Energy unit" help="The unit of energies that are bare numbers.">
            <option value="NCE">NCE</option>
            <option value="eV">eV</option>
        </param>
        <param name="most_peaks" type="integer" value="60" min="1" max="10000" label="Most peaks" help="How many peaks a spectrum keeps at most." />
        <param name="isotopes" type="boolean" checked="false" label="Isotopes" help="Add each peak's M+1 and M+2 isotope peaks." />
        <conditional name="lc">
            <param name="method_source" type="select" label="LC method">
                <option value="none">None: leave out retention</option>
                <option value="form">Described here</option>
                <option value="file">A method file</option>
                <option value="calibration">A file from elute calibrate</option>
            </param>
            <when value="none" />
            <when value="form">
                <expand macro="method_form" />
            </when>
            <when value="file">
                <param name="method" type="data" format="yaml,txt" label="Method" help="The LC method, in RepoRT's layout." />
                <param name="gradient" type="data" format="tabular,tsv,csv,xlsx" optional="true" label="Gradient" help="The gradient, unless the method holds it." />
            </when>
            <when value="calibration">
                <param name="calibration" type="data" format="json" label="Calibration" help="A file from elute calibrate, in place of method and anchors." />
            </when>
        </conditional>
        <param name="anchors" type="data" format="tabular,tsv,csv,xlsx,sdf,smi,inchi" optional="true" label="Anchors" help="Standards measured on this method: structures and times." />
        <section name="fragmentation" title="Fragmentation" expanded="false">
            <param name="instrument" type="select" optional="true" label="Instrument" help="The kind of instrument.">
                <option value="orbitrap">orbitrap</option>
                <option value="tof">tof</option>
                <option value="trap">trap</option>
            </param>
        </section>
        <section name="method_and_anchors" title="Method and anchors" expanded="false">
            <param name="anchors_rt_unit" type="select" optional="true" label="Anchors time unit" help="The unit of the standards' times, if their table does not say.">
                <option value="min">min</option>
                <option value="s">s</option>
            </param>
            <param name="hits" type="data" format="tabular,tsv,csv,xlsx" optional="true" label="Hits" help="Library hits of a run, to use as anchors." />
            <param name="spectra" type="data" format="mgf,msp,mzml" optional="true" label="Spectra" help="The run's MS2 spectra." />
            <param name="library" type="data" format="mgf,msp,mzml" optional="true" label="Library" help="Measured spectra with structures; the run's best hits are anchors." />
            <param name="rt_unit" type="select" optional="true" label="Time unit" help="The unit of the times of candidates or hits, if their table does not say.">
                <option value="min">min</option>
                <option value="s">s</option>
            </param>
            <param name="spectra_rt_unit" type="select" optional="true" label="Spectra time unit" help="The unit of the spectra's times, if their file does not say.">
                <option value="min">min</option>
                <option value="s">s</option>
            </param>
        </section>
        <section name="advanced" title="Advanced" expanded="false">
            <repeat name="column" title="Column" help="Names a column whose header is not recognised, as in smiles=Structure 1.">
                <param name="value" type="text" label="Column" help="Names a column whose header is not recognised, as in smiles=Structure 1.">
                    <sanitizer sanitize="false" />
                </param>
            </repeat>
            <param name="spectrum_predictor" type="text" value="graph" label="Spectrum predictor" help="The predictor of spectra.">
                <sanitizer sanitize="false" />
            </param>
            <repeat name="anchors_column" title="Anchors column" help="Names a column of the standards, else of the hits, as in rt=Apex.">
                <param name="value" type="text" label="Anchors column" help="Names a column of the standards, else of the hits, as in rt=Apex.">
                    <sanitizer sanitize="false" />
                </param>
            </repeat>
            <param name="most_hits" type="integer" value="30" min="0" label="Most hits" help="How many of the best hits are anchors." />
            <param name="hit_cosine" type="float" value="0.85" min="0" max="1" label="Hit cosine" help="A hit's cosine must exceed this." />
            <param name="hit_peaks" type="integer" value="6" min="1" label="Hit peaks" help="A hit must match this many peaks." />
            <param name="roi_predictor" type="text" value="graph" label="ROI predictor" help="The predictor of retention order.">
                <sanitizer sanitize="false" />
            </param>
            <param name="calibrator" type="text" value="" optional="true" label="Calibrator" help="The map from retention order to minutes: bayesian, unless this or a saved calibration names another.">
                <sanitizer sanitize="false" />
            </param>
        </section>
        <param name="out_format" type="select" label="Output format">
            <option value="msp">msp</option>
            <option value="mgf">mgf</option>
        </param>
    </inputs>
    <outputs>
        <data name="out" format="msp" from_work_dir="out" label="${tool.name} on ${on_string}: library">
            <change_format>
                <when input="out_format" value="mgf" format="mgf" />
            </change_format>
        </data>
        <data name="statuses" format="tabular" from_work_dir="statuses" label="${tool.name} on ${on_string}: status of each row" />
    </outputs>
    <expand macro="elute_predict_spectra_tests" />
    <expand macro="elute_predict_spectra_help" />
    <expand macro="citations" />
</tool>
