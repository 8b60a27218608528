<?xml version="1.0" encoding="UTF-8"?>
<tool id="elute_annotate" name="elute annotate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="23.0" license="MIT">
    <description>find candidates in a structure database by precursor mass, and rank them</description>
    <macros>
        <import>macros.xml</import>
        <import>manual.xml</import>
    </macros>
    <expand macro="requirements" />
    <version_command>elute --version</version_command>
    <command detect_errors="exit_code">elute-galaxy run annotate '$filled_form' --jobs "\${GALAXY_SLOTS:-1}"</command>
    <configfiles>
        <inputs name="filled_form" data_style="staging_path_and_source_path" />
    </configfiles>
    <inputs>
        <param name="spectra" type="data" format="mgf,msp,mzml" label="Spectra" help="The run's MS2 spectra." />
        <param name="database" type="data" format="tabular,tsv,csv,xlsx,sdf,smi,inchi" label="Database" help="A table of structures." />
        <param name="ppm" type="float" value="10.0" min="0.1" max="1000" label="Tolerance (ppm)" help="The precursor's mass tolerance." />
        <repeat name="adduct" title="Adduct" help="Search for this adduct, in place of the common ones. Repeat it for several.">
            <param name="value" type="text" label="Adduct" help="Search for this adduct, in place of the common ones. Repeat it for several.">
                <sanitizer sanitize="false" />
            </param>
        </repeat>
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
        <section name="ranking" title="Ranking" expanded="false">
            <repeat name="evidence" title="Evidence" help="Add the evidence of a plugin.">
                <param name="value" type="text" label="Evidence" help="Add the evidence of a plugin.">
                    <sanitizer sanitize="false" />
                </param>
            </repeat>
            <repeat name="without" title="Without" help="Leave out score, spectrum, precursor, ionisation, library, coelution or retention.">
                <param name="value" type="text" label="Without" help="Leave out score, spectrum, precursor, ionisation, library, coelution or retention.">
                    <sanitizer sanitize="false" />
                </param>
            </repeat>
            <param name="no_leaders" type="boolean" checked="false" label="No leaders" help="Do not add the run's likeliest leaders to the retention anchors." />
            <param name="answers" type="data" format="tabular,tsv,csv,xlsx" optional="true" label="Answers" help="Known structures of features, to compare ranks. They change none." />
        </section>
        <section name="fragmentation" title="Fragmentation" expanded="false">
            <param name="collision_energy" type="text" value="" optional="true" label="Collision energy" help="Such as 35 NCE, 20/40/60 eV (steps) or 30-50 eV (a ramp).">
                <sanitizer sanitize="false" />
            </param>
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
            <param name="weights" type="data" format="json" optional="true" label="Weights" help="Ranking weights fitted for your own models." />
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
            <repeat name="column" title="Column" help="Names a column whose header is not recognised, as in smiles=Structure 1.">
                <param name="value" type="text" label="Column" help="Names a column whose header is not recognised, as in smiles=Structure 1.">
                    <sanitizer sanitize="false" />
                </param>
            </repeat>
        </section>
        <param name="out_format" type="select" label="Output format">
            <option value="tabular">tsv</option>
            <option value="mztab2">mzTab</option>
        </param>
        <param name="with_report" type="boolean" checked="false" label="Write a report" />
    </inputs>
    <outputs>
        <data name="out" format="tabular" from_work_dir="out" label="${tool.name} on ${on_string}: ranked candidates">
            <change_format>
                <when input="out_format" value="mztab2" format="mztab2" />
            </change_format>
        </data>
        <data name="features_out" format="tabular" from_work_dir="features.tsv" label="${tool.name} on ${on_string}: features" />
        <data name="report" format="html" from_work_dir="report.html" label="${tool.name} on ${on_string}: report">
            <filter>with_report</filter>
        </data>
    </outputs>
    <expand macro="elute_annotate_tests" />
    <expand macro="elute_annotate_help" />
    <expand macro="citations" />
</tool>
