<macros>
    <token name="@METHOD_HELP@"><![CDATA[
**The LC method**

Describe it in the form, or give a YAML file in RepoRT's layout. What you leave out is assumed, and the job's messages
say how. *Anchors* are standards measured on that method: a table with a structure and a time in each row, such as
``name``, ``smiles`` and ``rt (min)``. About twenty make the times much surer.
]]></token>
    <token name="@RANKING_HELP@"><![CDATA[
**Outputs**

- *Ranked candidates*: every row, then ``elute_rank``, ``elute_score``, ``elute_probability``, a column for each kind of
  evidence, and ``status``. It can also be written as mzTab-M 2.0.
- *Features*: each feature's leader, the chance that no candidate is right, and its status.
- *Report*: a page that explains the ranks. Download it to open it, unless this server shows HTML from this tool.
]]></token>

    <xml name="method_file">
        <conditional name="lc">
            <param name="method_source" value="file"/>
            <param name="method" value="method.yaml" ftype="yaml"/>
        </conditional>
        <param name="anchors" value="simulated_standards.tsv" ftype="tabular"/>
    </xml>

    <xml name="elute_predict_rt_help">
        <help><![CDATA[
Predicts when each structure elutes on your own LC method.

**Input**

A table with a column of SMILES or InChI, an SD file, or a list of structures.

@METHOD_HELP@

**Output**

The input's columns, then ``roi`` (larger elutes later), ``rt_pred``, ``rt_low`` and ``rt_high`` (a 90% interval), in
minutes, and ``status``, which says why a row has no prediction.
        ]]></help>
    </xml>
    <xml name="elute_predict_rt_tests">
        <tests>
            <test expect_num_outputs="1">
                <param name="structures" value="structures.tsv" ftype="tabular"/>
                <conditional name="lc">
                    <param name="method_source" value="form"/>
                    <section name="described">
                        <section name="column">
                            <param name="name" value="BEH C18 [Ann's $HOME &quot;column&quot;]"/>
                            <param name="length" value="100"/>
                            <param name="flowrate" value="0.4"/>
                        </section>
                        <section name="eluent_a">
                            <repeat name="additives">
                                <param name="additive" value="formic"/>
                            </repeat>
                        </section>
                        <repeat name="lines">
                            <param name="minutes" value="0"/>
                            <param name="percent_b" value="5"/>
                        </repeat>
                        <repeat name="lines">
                            <param name="minutes" value="14"/>
                            <param name="percent_b" value="95"/>
                        </repeat>
                    </section>
                </conditional>
                <param name="anchors" value="simulated_standards.tsv" ftype="tabular"/>
                <output name="out" ftype="tabular">
                    <assert_contents>
                        <has_n_lines n="6"/>
                        <has_line line="name&#9;smiles&#9;roi&#9;rt_pred&#9;rt_low&#9;rt_high&#9;status"/>
                        <has_line_matching expression="caffeine\t\S+\t\S+\t[1-5]\.\d+\t.*"/>
                        <has_line_matching expression="mistyped\tC1CC\(\t\t\t\t\t.+"/>
                    </assert_contents>
                </output>
                <assert_stderr>
                    <has_text text="$HOME"/>
                    <has_text text="the pH is not given: 2.7 is assumed"/>
                </assert_stderr>
            </test>
            <test expect_failure="true" expect_exit_code="1">
                <param name="structures" value="structures.tsv" ftype="tabular"/>
                <expand macro="method_file"/>
                <section name="advanced">
                    <repeat name="column">
                        <param name="value" value="smiles=Structure (2D); 'old'"/>
                    </repeat>
                </section>
                <assert_stderr>
                    <has_text text="has no column &quot;Structure (2D); 'old'&quot;"/>
                </assert_stderr>
            </test>
        </tests>
    </xml>

    <xml name="elute_predict_spectra_help">
        <help><![CDATA[
Predicts a library of fragment spectra, with retention times if a method is given.

**Input**

A table with a column of SMILES or InChI, an SD file, or a list of structures. The columns ``adduct``,
``collision_energy`` and ``instrument_type`` set a row's own conditions; the form sets those of the other rows.

@METHOD_HELP@

**Outputs**

The library, as MSP or MGF, and a table that gives each input row's number of spectra and its ``status``.
        ]]></help>
    </xml>
    <xml name="elute_predict_spectra_tests">
        <tests>
            <test expect_num_outputs="2">
                <param name="structures" value="structures.tsv" ftype="tabular"/>
                <repeat name="adduct">
                    <param name="value" value="[M+H]+"/>
                </repeat>
                <repeat name="adduct">
                    <param name="value" value="[M-H]-"/>
                </repeat>
                <repeat name="collision_energy">
                    <param name="value" value="35 NCE"/>
                </repeat>
                <output name="out" ftype="msp">
                    <assert_contents>
                        <has_line line="PRECURSORTYPE: [M-H]-" n="4"/>
                        <has_line line="COLLISION_ENERGY: 35 NCE" n="8"/>
                        <has_line line="PRECURSORMZ: 195.08765" n="2"/>
                    </assert_contents>
                </output>
                <output name="statuses" ftype="tabular">
                    <assert_contents>
                        <has_n_lines n="6"/>
                        <has_line_matching expression="mistyped\tC1CC\(\t0\t.+"/>
                    </assert_contents>
                </output>
            </test>
            <test expect_num_outputs="2">
                <param name="structures" value="structures.tsv" ftype="tabular"/>
                <expand macro="method_file"/>
                <param name="out_format" value="mgf"/>
                <output name="out" ftype="mgf">
                    <assert_contents>
                        <has_text text="RTINSECONDS=" n="4"/>
                    </assert_contents>
                </output>
            </test>
        </tests>
    </xml>

    <xml name="elute_rerank_help">
        <help><![CDATA[
Reranks candidate structures by their predicted fragment spectra and retention times.

**Inputs**

*Candidates* may be the table of SIRIUS or MetFrag, a zipped SIRIUS project, GNPS hits, mzTab-M, or any table with
``feature_id`` and ``smiles`` or ``inchi``, and optionally ``score``, ``rt`` and ``adduct``. Export several candidates for
each feature. *Spectra* are joined to them by id, confirmed by the precursor's mass, or else by m/z and time.

@METHOD_HELP@

@RANKING_HELP@
        ]]></help>
    </xml>
    <xml name="elute_rerank_tests">
        <tests>
            <test expect_num_outputs="3">
                <param name="candidates" value="simulated_candidates.tsv" ftype="tabular"/>
                <param name="spectra" value="simulated_spectra.mgf" ftype="mgf"/>
                <expand macro="method_file"/>
                <param name="with_report" value="true"/>
                <output name="out" ftype="tabular">
                    <assert_contents>
                        <has_n_lines n="5"/>
                        <has_text text="rt_pred"/>
                        <has_line_matching expression="1\tenprofylline\t\S+\t0.5\tsimulated\t2\t.*"/>
                        <has_line_matching expression="2\tbenzocaine\t\S+\t0.5\tsimulated\t2\t.*"/>
                    </assert_contents>
                </output>
                <output name="features_out" ftype="tabular">
                    <assert_contents>
                        <has_n_lines n="3"/>
                    </assert_contents>
                </output>
                <output name="report" ftype="html">
                    <assert_contents>
                        <has_text text="caffeine"/>
                    </assert_contents>
                </output>
            </test>
        </tests>
    </xml>

    <xml name="elute_annotate_help">
        <help><![CDATA[
Finds each spectrum's candidates in a structure database by precursor mass, and ranks them by their predicted fragment
spectra and retention times.

**Inputs**

*Spectra* are MS2 spectra as MGF, MSP or mzML. The *database* is a table with a column of SMILES or InChI, or an SD file.

@METHOD_HELP@

@RANKING_HELP@
        ]]></help>
    </xml>
    <xml name="elute_annotate_tests">
        <tests>
            <test expect_num_outputs="2">
                <param name="spectra" value="simulated_spectra.mgf" ftype="mgf"/>
                <param name="database" value="structures.tsv" ftype="tabular"/>
                <param name="out_format" value="mztab2"/>
                <output name="out" ftype="mztab2">
                    <assert_contents>
                        <has_line line="MTD&#9;mzTab-version&#9;2.0.0-M"/>
                        <has_line_matching expression="SME\t.*" n="4"/>
                        <has_line_matching expression="SML\t1\t.*\tcaffeine\t.*"/>
                        <has_line_matching expression="SML\t2\t.*\tphenylalanine\t.*"/>
                    </assert_contents>
                </output>
            </test>
        </tests>
    </xml>
</macros>
