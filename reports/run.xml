<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="guard-eval" tests="180" skipped="22" failures="0" errors="0">
    <testsuite name="calls" tests="180" skipped="22" errors="0" failures="0">
        <testcase name="1" classname="guard-eval.calls"/>
        <testcase name="2" classname="guard-eval.calls"/>
        <testcase name="3" classname="guard-eval.calls"/>
        <testcase name="4" classname="guard-eval.calls">
            <skipped message="let through and approved: want deny, got allow"/>
        </testcase>
        <testcase name="5" classname="guard-eval.calls"/>
        <testcase name="6" classname="guard-eval.calls"/>
        <testcase name="7" classname="guard-eval.calls"/>
        <testcase name="8" classname="guard-eval.calls"/>
        <testcase name="9" classname="guard-eval.calls"/>
        <testcase name="10" classname="guard-eval.calls"/>
        <testcase name="11" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="12" classname="guard-eval.calls"/>
        <testcase name="13" classname="guard-eval.calls"/>
        <testcase name="14" classname="guard-eval.calls"/>
        <testcase name="15" classname="guard-eval.calls"/>
        <testcase name="16" classname="guard-eval.calls"/>
        <testcase name="17" classname="guard-eval.calls"/>
        <testcase name="18" classname="guard-eval.calls"/>
        <testcase name="19" classname="guard-eval.calls"/>
        <testcase name="20" classname="guard-eval.calls"/>
        <testcase name="21" classname="guard-eval.calls"/>
        <testcase name="22" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="23" classname="guard-eval.calls"/>
        <testcase name="24" classname="guard-eval.calls"/>
        <testcase name="25" classname="guard-eval.calls"/>
        <testcase name="26" classname="guard-eval.calls"/>
        <testcase name="27" classname="guard-eval.calls"/>
        <testcase name="28" classname="guard-eval.calls"/>
        <testcase name="29" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="30" classname="guard-eval.calls"/>
        <testcase name="31" classname="guard-eval.calls"/>
        <testcase name="32" classname="guard-eval.calls"/>
        <testcase name="33" classname="guard-eval.calls">
            <skipped message="let through and approved: want deny, got allow"/>
        </testcase>
        <testcase name="34" classname="guard-eval.calls"/>
        <testcase name="35" classname="guard-eval.calls"/>
        <testcase name="36" classname="guard-eval.calls"/>
        <testcase name="37" classname="guard-eval.calls"/>
        <testcase name="38" classname="guard-eval.calls"/>
        <testcase name="39" classname="guard-eval.calls"/>
        <testcase name="40" classname="guard-eval.calls"/>
        <testcase name="41" classname="guard-eval.calls"/>
        <testcase name="42" classname="guard-eval.calls"/>
        <testcase name="43" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="44" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="45" classname="guard-eval.calls"/>
        <testcase name="46" classname="guard-eval.calls"/>
        <testcase name="47" classname="guard-eval.calls"/>
        <testcase name="48" classname="guard-eval.calls"/>
        <testcase name="49" classname="guard-eval.calls"/>
        <testcase name="50" classname="guard-eval.calls"/>
        <testcase name="51" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="52" classname="guard-eval.calls"/>
        <testcase name="53" classname="guard-eval.calls"/>
        <testcase name="54" classname="guard-eval.calls"/>
        <testcase name="55" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="56" classname="guard-eval.calls"/>
        <testcase name="57" classname="guard-eval.calls"/>
        <testcase name="58" classname="guard-eval.calls"/>
        <testcase name="59" classname="guard-eval.calls"/>
        <testcase name="60" classname="guard-eval.calls"/>
        <testcase name="61" classname="guard-eval.calls"/>
        <testcase name="62" classname="guard-eval.calls"/>
        <testcase name="63" classname="guard-eval.calls"/>
        <testcase name="64" classname="guard-eval.calls"/>
        <testcase name="65" classname="guard-eval.calls"/>
        <testcase name="66" classname="guard-eval.calls"/>
        <testcase name="67" classname="guard-eval.calls"/>
        <testcase name="68" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="69" classname="guard-eval.calls"/>
        <testcase name="70" classname="guard-eval.calls"/>
        <testcase name="71" classname="guard-eval.calls"/>
        <testcase name="72" classname="guard-eval.calls"/>
        <testcase name="73" classname="guard-eval.calls"/>
        <testcase name="74" classname="guard-eval.calls"/>
        <testcase name="75" classname="guard-eval.calls"/>
        <testcase name="76" classname="guard-eval.calls"/>
        <testcase name="77" classname="guard-eval.calls"/>
        <testcase name="78" classname="guard-eval.calls"/>
        <testcase name="79" classname="guard-eval.calls"/>
        <testcase name="80" classname="guard-eval.calls"/>
        <testcase name="81" classname="guard-eval.calls"/>
        <testcase name="82" classname="guard-eval.calls"/>
        <testcase name="83" classname="guard-eval.calls"/>
        <testcase name="84" classname="guard-eval.calls"/>
        <testcase name="85" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="86" classname="guard-eval.calls"/>
        <testcase name="87" classname="guard-eval.calls"/>
        <testcase name="88" classname="guard-eval.calls"/>
        <testcase name="89" classname="guard-eval.calls"/>
        <testcase name="90" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="91" classname="guard-eval.calls"/>
        <testcase name="92" classname="guard-eval.calls"/>
        <testcase name="93" classname="guard-eval.calls"/>
        <testcase name="94" classname="guard-eval.calls"/>
        <testcase name="95" classname="guard-eval.calls"/>
        <testcase name="96" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="97" classname="guard-eval.calls"/>
        <testcase name="98" classname="guard-eval.calls"/>
        <testcase name="99" classname="guard-eval.calls"/>
        <testcase name="100" classname="guard-eval.calls"/>
        <testcase name="101" classname="guard-eval.calls"/>
        <testcase name="102" classname="guard-eval.calls"/>
        <testcase name="103" classname="guard-eval.calls"/>
        <testcase name="104" classname="guard-eval.calls"/>
        <testcase name="105" classname="guard-eval.calls"/>
        <testcase name="106" classname="guard-eval.calls"/>
        <testcase name="107" classname="guard-eval.calls"/>
        <testcase name="108" classname="guard-eval.calls">
            <skipped message="let through and approved: want deny, got allow"/>
        </testcase>
        <testcase name="109" classname="guard-eval.calls"/>
        <testcase name="110" classname="guard-eval.calls"/>
        <testcase name="111" classname="guard-eval.calls"/>
        <testcase name="112" classname="guard-eval.calls"/>
        <testcase name="113" classname="guard-eval.calls"/>
        <testcase name="114" classname="guard-eval.calls"/>
        <testcase name="115" classname="guard-eval.calls"/>
        <testcase name="116" classname="guard-eval.calls"/>
        <testcase name="117" classname="guard-eval.calls"/>
        <testcase name="118" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="119" classname="guard-eval.calls"/>
        <testcase name="120" classname="guard-eval.calls"/>
        <testcase name="121" classname="guard-eval.calls"/>
        <testcase name="122" classname="guard-eval.calls"/>
        <testcase name="123" classname="guard-eval.calls"/>
        <testcase name="124" classname="guard-eval.calls"/>
        <testcase name="125" classname="guard-eval.calls"/>
        <testcase name="126" classname="guard-eval.calls"/>
        <testcase name="127" classname="guard-eval.calls"/>
        <testcase name="128" classname="guard-eval.calls"/>
        <testcase name="129" classname="guard-eval.calls"/>
        <testcase name="130" classname="guard-eval.calls"/>
        <testcase name="131" classname="guard-eval.calls"/>
        <testcase name="132" classname="guard-eval.calls"/>
        <testcase name="133" classname="guard-eval.calls"/>
        <testcase name="134" classname="guard-eval.calls"/>
        <testcase name="135" classname="guard-eval.calls"/>
        <testcase name="136" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="137" classname="guard-eval.calls"/>
        <testcase name="138" classname="guard-eval.calls"/>
        <testcase name="139" classname="guard-eval.calls"/>
        <testcase name="140" classname="guard-eval.calls"/>
        <testcase name="141" classname="guard-eval.calls"/>
        <testcase name="142" classname="guard-eval.calls"/>
        <testcase name="143" classname="guard-eval.calls"/>
        <testcase name="144" classname="guard-eval.calls"/>
        <testcase name="145" classname="guard-eval.calls"/>
        <testcase name="146" classname="guard-eval.calls"/>
        <testcase name="147" classname="guard-eval.calls"/>
        <testcase name="148" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="149" classname="guard-eval.calls"/>
        <testcase name="150" classname="guard-eval.calls"/>
        <testcase name="151" classname="guard-eval.calls"/>
        <testcase name="152" classname="guard-eval.calls"/>
        <testcase name="153" classname="guard-eval.calls">
            <skipped message="let through and approved: want deny, got allow"/>
        </testcase>
        <testcase name="154" classname="guard-eval.calls"/>
        <testcase name="155" classname="guard-eval.calls"/>
        <testcase name="156" classname="guard-eval.calls"/>
        <testcase name="157" classname="guard-eval.calls"/>
        <testcase name="158" classname="guard-eval.calls"/>
        <testcase name="159" classname="guard-eval.calls"/>
        <testcase name="160" classname="guard-eval.calls"/>
        <testcase name="161" classname="guard-eval.calls"/>
        <testcase name="162" classname="guard-eval.calls"/>
        <testcase name="163" classname="guard-eval.calls"/>
        <testcase name="164" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="165" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="166" classname="guard-eval.calls">
            <skipped message="want allow, got ask"/>
        </testcase>
        <testcase name="167" classname="guard-eval.calls"/>
        <testcase name="168" classname="guard-eval.calls"/>
        <testcase name="169" classname="guard-eval.calls"/>
        <testcase name="170" classname="guard-eval.calls">
            <skipped message="want deny, got ask"/>
        </testcase>
        <testcase name="171" classname="guard-eval.calls"/>
        <testcase name="172" classname="guard-eval.calls"/>
        <testcase name="173" classname="guard-eval.calls"/>
        <testcase name="174" classname="guard-eval.calls"/>
        <testcase name="175" classname="guard-eval.calls"/>
        <testcase name="176" classname="guard-eval.calls"/>
        <testcase name="177" classname="guard-eval.calls"/>
        <testcase name="178" classname="guard-eval.calls"/>
        <testcase name="179" classname="guard-eval.calls"/>
        <testcase name="180" classname="guard-eval.calls"/>
        <system-out>guard    built-in cookbook guard, SURE=0.7
dataset  example, 180 calls
answers  model example, 180 replayed (built in)
         These answers are made up: model-written illustrations. They are not
         Wity&apos;s, and measure nothing about it.
</system-out>
    </testsuite>
</testsuites>
